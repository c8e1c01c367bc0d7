// AssemblyScript. After a change, run `node packages/audit/scripts/generate.ts`.
/* oxlint-disable no-loss-of-precision -- its integer literals have 64 bits */

const P1: u64 = 0x9e3779b185ebca87;
const P2: u64 = 0xc2b2ae3d27d4eb4f;
const P3: u64 = 0x165667b19e3779f9;
const P4: u64 = 0x85ebca77c2b2ae63;
const P5: u64 = 0x27d4eb2f165667c5;
const LOW_52_BITS: u64 = 0xfffffffffffff;
const ENTRY_BYTES: usize = 16;

function round(lane: u64, input: u64): u64 {
  return rotl<u64>(lane + input * P2, 31) * P1;
}

function mergeLane(hash: u64, lane: u64): u64 {
  return (hash ^ round(0, lane)) * P1 + P4;
}

function mixWord(hash: u64, word: u64): u64 {
  return rotl<u64>(hash ^ round(0, word), 27) * P1 + P4;
}

function avalanche(hash: u64): u64 {
  hash = (hash ^ (hash >> 33)) * P2;
  hash = (hash ^ (hash >> 29)) * P3;
  return hash ^ (hash >> 32);
}

function xxh64(at: usize, length: usize, seed: u64): u64 {
  const end = at + length;
  let hash = seed + P5;
  if (length >= 32) {
    let a = seed + P1 + P2;
    let b = seed + P2;
    let c = seed;
    let d = seed - P1;
    for (; at + 32 <= end; at += 32) {
      a = inline.always(round(a, load<u64>(at)));
      b = inline.always(round(b, load<u64>(at, 8)));
      c = inline.always(round(c, load<u64>(at, 16)));
      d = inline.always(round(d, load<u64>(at, 24)));
    }
    hash = rotl<u64>(a, 1) + rotl<u64>(b, 7) + rotl<u64>(c, 12) + rotl<u64>(d, 18);
    hash = mergeLane(mergeLane(mergeLane(mergeLane(hash, a), b), c), d);
  }
  hash += u64(length);
  for (; at + 8 <= end; at += 8) hash = inline.always(mixWord(hash, load<u64>(at)));
  if (at + 4 <= end) {
    hash = rotl<u64>(hash ^ (u64(load<u32>(at)) * P1), 23) * P2 + P3;
    at += 4;
  }
  for (; at < end; at++) hash = rotl<u64>(hash ^ (u64(load<u8>(at)) * P5), 11) * P1;
  return avalanche(hash);
}

let cursor: usize = 0;
let limit: usize = 0;
let broken = false;

/** Reads a varint, wrapping at 32 bits as the broker does. The longer timestamp is never used. */
function varint(maxBits: u64 = 35): i64 {
  let raw: u32 = 0;
  for (let shift: u64 = 0; shift < maxBits && cursor < limit; shift += 7) {
    const byte = load<u8>(cursor++);
    raw |= u32(u64(byte & 0x7f) << shift);
    if (byte < 0x80) return i64(raw >> 1) ^ -i64(raw & 1);
  }
  broken = true;
  return 0;
}

function unsigned(): i64 {
  const value = varint();
  if (value < 0) broken = true;
  return value;
}

/** Hashes the `length` bytes at the cursor, and moves past them. A negative length is null. */
function field(length: i64, seed: u64): u64 {
  if (length < 0) return xxh64(0, 0, ~seed);
  if (length > i64(limit - cursor)) {
    broken = true;
    return 0;
  }
  const start = cursor;
  cursor += usize(length);
  return xxh64(start, usize(length), seed);
}

function headers(ignored: usize, ignoredLength: usize): u64 {
  let sum: u64 = 0;
  for (let left = unsigned(); left > 0 && !broken; left--) {
    const nameLength = unsigned();
    const name = cursor;
    const nameHash = field(nameLength, 1);
    const hash = field(varint(), nameHash);
    const sameLength = !broken && nameLength === i64(ignoredLength);
    if (!sameLength || memory.compare(name, ignored, ignoredLength) !== 0) sum += hash;
  }
  return sum;
}

/**
 * Writes an entry for each record: its offset delta as f64, then its digest. Returns whether the
 * bytes held exactly `count` records, in ascending order.
 */
export function digest(
  records: usize,
  length: usize,
  count: i32,
  entries: usize,
  ignored: usize,
  ignoredLength: usize,
): bool {
  cursor = records;
  limit = records + length;
  broken = false;
  let previous: i64 = -1;
  for (; count > 0 && !broken; count--, entries += ENTRY_BYTES) {
    const size = varint();
    const end = i64(cursor) + size;
    cursor++; // attributes
    varint(70); // timestamp delta
    const delta = varint();
    if (broken || delta <= previous) return false;
    previous = delta;
    const keyHash = field(varint(), 0);
    const body = field(varint(), keyHash);
    store<f64>(entries, f64(delta));
    store<u64>(entries, body + headers(ignored, ignoredLength), 8);
    if (i64(cursor) !== end) return false;
  }
  return !broken && cursor === limit;
}

/** Rewrites each entry as two f64: the record's offset, and the summary up to and including it. */
export function place(entries: usize, count: i32, baseOffset: f64): void {
  let sum: u64 = 0;
  for (; count > 0; count--, entries += ENTRY_BYTES) {
    const offset = baseOffset + load<f64>(entries);
    // XXH64 of the offset's eight little-endian bytes, with the digest as seed.
    sum += avalanche(mixWord(load<u64>(entries, 8) + P5 + 8, u64(i64(offset))));
    store<f64>(entries, offset);
    store<f64>(entries, f64(i64(sum & LOW_52_BITS)), 8);
  }
}
