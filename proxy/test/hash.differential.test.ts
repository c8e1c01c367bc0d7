/** The WebAssembly hash against docs/reference/audit-format.md, written out with the cursor and a library. */
import { digestRecords, HashedBatch } from '@kafka-gatekeeper/audit';
import { VIOLATIONS_HEADER } from '@kafka-gatekeeper/stored';
import { buildBatch, RecordBatch, RecordCursor } from '@kafka-gatekeeper/wire';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import xxhash from 'xxhash-wasm';

const BATCHES = Number(process.env.DIFFERENTIAL_CASES ?? 20_000) / 10;
const library = await xxhash();

function field(bytes, seed: bigint) {
  return library.h64Raw(bytes ?? Buffer.alloc(0), BigInt.asUintN(64, bytes ? seed : ~seed));
}

function reference(batch, payload, baseOffset) {
  const cursor = new RecordCursor(batch, payload);
  let [summary, previous] = [0n, -1];
  while (cursor.next()) {
    if (cursor.offsetDelta <= previous) throw new Error('the offsets do not ascend');
    previous = cursor.offsetDelta;
    let digest = field(cursor.value(), field(cursor.key(), 0n));
    for (const { key, value } of cursor.headers()) {
      // The cursor decodes names, and so loses bytes that are not UTF-8.
      fc.pre(!key.includes('\ufffd'));
      if (key !== VIOLATIONS_HEADER) digest += field(value, field(Buffer.from(key), 1n));
    }
    const place = Buffer.alloc(8);
    place.writeBigUInt64LE(BigInt(baseOffset + cursor.offsetDelta));
    summary += field(place, digest);
  }
  return Number(BigInt.asUintN(52, summary));
}

const bytes = fc.option(fc.uint8Array({ maxLength: 80, size: 'max' }).map((it) => Buffer.from(it)));
const name = fc.oneof(fc.string({ maxLength: 4 }), fc.constant(VIOLATIONS_HEADER));
const headers = fc.array(fc.record({ key: name, value: bytes }), { maxLength: 2 });
const record = fc.record({ key: bytes, value: bytes, headers, timestamp: fc.nat() });
const records = fc.array(record, { minLength: 1, maxLength: 5 });
const mutations = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 2 });

test(
  'the hash equals its specification, on whole and mutated batches',
  { timeout: 0 },
  async () => {
    const tally = { compared: 0, refused: 0 };
    const property = fc.property(records, mutations, fc.nat(), (contents, changes, baseOffset) => {
      const batch = new RecordBatch(buildBatch(contents));
      const { payload, count } = batch;
      for (const [at, byte] of changes) payload[at % payload.length] = byte;
      const digests = digestRecords(payload, count);
      const actual = digests && new HashedBatch(digests, baseOffset).summary(0, count);
      let expected;
      try {
        expected = reference(batch, payload, baseOffset);
      } catch (error) {
        if (error instanceof fc.PreconditionFailure) throw error;
      }
      tally[expected === undefined ? 'refused' : 'compared']++;
      expect(actual).toBe(expected);
    });
    await fc.assert(property, {
      numRuns: BATCHES,
      seed: Number(process.env.DIFFERENTIAL_SEED ?? 1),
    });
    console.info(`${BATCHES} batches`, tally);
    expect(tally.compared).toBeGreaterThan(BATCHES / 2);
    expect(tally.refused).toBeGreaterThan(BATCHES / 20);
  },
);
