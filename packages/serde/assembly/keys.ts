/**
 * Finds the slot of a key, in a hash table at TABLE.
 *
 *   header   slot count, bucket mask, bytes used, unused
 *   buckets  the address of an entry, or 0
 *   entries  parent slot, slot, key length, role, then the key
 */
import { TABLE } from './layout';

const HEADER_BYTES = 16;

export function slotCount(): i32 {
  return load<i32>(TABLE);
}

export function tableBytes(): i32 {
  return load<i32>(TABLE, 8);
}

/**
 * Hashes the length and the first and last eight bytes. For shorter text the loads reach past its
 * ends, which is harmless because the extra bytes are discarded.
 */
export function hashBytes(start: usize, length: i32, seed: i32): u32 {
  const short = length < 8;
  const head = load<u64>(start) & select<u64>(((<u64>1) << (<u64>length * 8)) - 1, <u64>-1, short);
  const tail = select<u64>(0, load<u64>(start + length - 8), short);
  const mixed = (head ^ rotl<u64>(tail, 29)) + <u64>(length + (seed << 12));
  return <u32>(((mixed ^ (mixed >> 32)) * (((<u64>0x9e3779b9) << 32) | 0x7f4a7c15)) >> 40);
}

export function sameBytes(left: usize, right: usize, length: i32): bool {
  for (let at = 0; at < length; at += 16) {
    const differing = i8x16.bitmask(i8x16.ne(v128.load(left + at), v128.load(right + at)));
    if (differing !== 0) return at + ctz(differing) >= length;
  }
  return true;
}

function bucketAddress(hash: u32): usize {
  return TABLE + HEADER_BYTES + ((hash & load<u32>(TABLE, 4)) << 2);
}

/** The address of the key's entry, or 0. */
export function findKey(parent: i32, start: usize, length: i32): usize {
  let hash = hashBytes(start, length, parent);
  while (true) {
    const entry = load<usize>(bucketAddress(hash++));
    if (entry === 0) return 0;
    if (load<i32>(entry, 8) !== length || load<i32>(entry) !== parent) continue;
    if (sameBytes(entry + 16, start, length)) return entry;
  }
}

/** Starts an empty key table. `buckets` must be a power of two, and larger than `slots`. */
export function beginTable(slots: i32, buckets: i32): void {
  store<i32>(TABLE, slots);
  store<i32>(TABLE, buckets - 1, 4);
  store<i32>(TABLE, HEADER_BYTES + buckets * 4, 8);
  memory.fill(TABLE + HEADER_BYTES, 0, buckets * 4);
}

export function addKey(parent: i32, slot: i32, role: i32, key: usize, length: i32): void {
  const entry = TABLE + tableBytes();
  store<i32>(entry, parent);
  store<i32>(entry, slot, 4);
  store<i32>(entry, length, 8);
  store<i32>(entry, role, 12);
  memory.copy(entry + 16, key, length);
  store<i32>(TABLE, tableBytes() + 16 + length, 8);
  let hash = hashBytes(key, length, parent);
  while (load<usize>(bucketAddress(hash)) !== 0) hash++;
  store<usize>(bucketAddress(hash), entry);
}
