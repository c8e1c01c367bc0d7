/** The reader agrees with avsc on generated records, and no bytes or schema make it throw or hang. */
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { DatumMap } from '../../src/binary/datum.ts';
import { Malformed, SchemaError } from '../../src/index.ts';
import { plain, readLazily, typeOf } from './avro.ts';
import { CASES } from './generated.ts';
import { referenceFor } from './reference.ts';

const PLACE = fc.noBias(fc.nat());
const BYTE = fc.oneof(fc.constantFrom(0, 1, 2, 3, 0x7f, 0x80, 0xff), fc.nat(255));
/** Each takes out at most one byte, and puts in at most two. */
const EDITS = fc.array(fc.tuple(PLACE, fc.nat(1), fc.array(BYTE, { maxLength: 2 })), {
  minLength: 1,
  maxLength: 2,
});

/** What avsc can write and we refuse: decimals, which it does not know, and our stated limits. */
const OUR_OWN_FAULTS = /^it (has a decimal of|(has|counts) too many \w+ for its size)/;

function damaged(bytes, edits) {
  const result = [...bytes];
  for (const [at, removed, added] of edits)
    result.splice(at % (bytes.length + 1), removed, ...added);
  return Buffer.from(result);
}

function placesIn(json) {
  if (typeof json !== 'object') return [];
  return Object.keys(json).flatMap((key) => {
    // An enum's many symbols would crowd out the other places.
    const inside = key === 'symbols' ? [] : placesIn(json[key]);
    return [[json, key], ...inside];
  });
}

function withPartReplaced(schema, place, replacement) {
  const holder = [JSON.parse(JSON.stringify(schema))];
  const places = placesIn(holder);
  const [parent, key] = places[place % places.length];
  parent[key] = replacement;
  return holder[0] ?? null;
}

test('a record has the values that avsc reads, also when fields before them are skipped', async () => {
  await fc.assert(
    fc.property(CASES, ({ schema, value }) => {
      const reference = referenceFor(schema);
      const bytes = reference.write(value);
      const expected = reference.read(bytes);
      const datum = readLazily(typeOf(schema), bytes);
      expect(plain(datum)).toEqual(expected);
      if (!(datum instanceof DatumMap)) return;
      for (const [key, field] of expected) {
        const found = Array.from(datum.entries(new Set([key])), ([, wanted]) => plain(wanted));
        expect(found).toEqual([field]);
      }
    }),
  );
});

test('damaged bytes are read as avsc reads them, or refused if no writer could have made them', async () => {
  const outcomes = new Set();
  await fc.assert(
    fc.property(
      CASES,
      fc.array(EDITS, { minLength: 5, maxLength: 5 }),
      ({ schema, value }, damages) => {
        const [type, reference] = [typeOf(schema), referenceFor(schema)];
        const whole = reference.write(value);
        for (const bytes of damages.map((edits) => damaged(whole, edits))) {
          const result = plain(readLazily(type, bytes));
          outcomes.add(result instanceof Malformed ? 'refused' : 'read');
          if (!(result instanceof Malformed)) expect(result).toEqual(reference.read(bytes));
          else if (!OUR_OWN_FAULTS.test(result.cause))
            expect(reference.couldWrite(bytes), result.cause).toBe(false);
        }
      },
    ),
  );
  expect(outcomes).toEqual(new Set(['read', 'refused']));
});

test('a damaged schema gives a SchemaError, or a type that has a shape and reads any bytes', async () => {
  const words = ['null', 'bytes', 'record', 'fixed', 'decimal', 'duration', 'n0.T0', 'f0', ''];
  const part = fc.oneof(
    fc.constantFrom(undefined, 12, [], ...words),
    fc.jsonValue({ maxDepth: 1 }),
  );
  const outcomes = new Set();
  await fc.assert(
    fc.property(CASES, PLACE, part, ({ schema, value }, place, replacement) => {
      let type;
      try {
        type = typeOf(withPartReplaced(schema, place, replacement));
      } catch (error) {
        if (!(error instanceof SchemaError)) throw error;
        outcomes.add('refused');
        return;
      }
      type.shape();
      const result = plain(readLazily(type, referenceFor(schema).write(value)));
      outcomes.add(result instanceof Malformed ? 'malformed' : 'read');
    }),
  );
  expect(outcomes).toEqual(new Set(['read', 'malformed', 'refused']));
});
