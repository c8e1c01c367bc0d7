/** One rule must work the same on every format. The bytes of each format have tests of their own. */
import { expect, test } from 'vitest';
import { DatumList, DatumMap, ExactNumber } from '../../../serde/src/binary/datum.ts';
import { Validator } from '../../src/engine/validator.ts';
import { recordView } from '../../src/index.ts';
import { CASES, FIRST_SEED, generateRule, outline } from './cases.ts';
import { generator } from './generate.ts';

const RECORDS_PER_SEED = 50;

/** Takes a number for a long, a double or a decimal, by how it is written. */
function numberDatum(text) {
  if (/^-?\d{1,18}$/.test(text)) return BigInt(text);
  return String(Number(text)) === text ? Number(text) : new ExactNumber(text.toLowerCase());
}

function toDatum(_key, value, { source }) {
  if (typeof value === 'number') return numberDatum(source);
  if (value === null || typeof value !== 'object') return value;
  if (Array.isArray(value)) return Object.assign(new DatumList(), { items: () => value });
  return Object.assign(new DatumMap(), { entries: () => Object.entries(value) });
}

function parseToDatum(value) {
  try {
    return /^\s*[[{]/.test(value) ? JSON.parse(value, toDatum) : undefined;
  } catch {
    return undefined;
  }
}

/** The two formats have their own words for a value that is not of the rule's shape. */
const comparable = (text) => text.replace(/not a (JSON object|record).*/g, 'not a map');

test.each([false, true])(
  'a binary record and its JSON get one verdict (spellings: %s)',
  { timeout: 0 },
  (spelled) => {
    const seen = new Set();
    let compared = 0;
    for (let seed = FIRST_SEED; seed < FIRST_SEED + CASES / 10 / RECORDS_PER_SEED; seed++) {
      const generate = generator(seed * 7919, spelled);
      const rule = generateRule(generate, 'a');
      let datum;
      const type = { format: 'Avro', read: () => datum };
      const asBinary = new Validator([{ ...rule, valueSchema: { type } }]);
      const asJson = new Validator([rule]);
      for (let index = 0; index < RECORDS_PER_SEED; index++) {
        const sample = generate.record();
        datum = parseToDatum(String(sample.value));
        const readable = datum && asBinary.readable(recordView(sample));
        if (readable === undefined) continue;
        const [skipped, skippedInJson] = [new Map(), new Map()];
        const verdict = asBinary.validate(recordView(sample), 't', skipped);
        const expected = asJson.validate(
          recordView({ ...sample, value: readable }),
          't',
          skippedInJson,
        );
        expect(comparable(outline(verdict, skipped)), `seed ${seed}: ${readable}`).toBe(
          comparable(outline(expected, skippedInJson)),
        );
        for (const { reason } of verdict.violations) seen.add(reason);
        compared++;
      }
    }
    expect(compared).toBeGreaterThan(CASES / 20);
    expect([...seen]).toEqual(expect.arrayContaining(['missing', 'type', 'expression', 'error']));
  },
);
