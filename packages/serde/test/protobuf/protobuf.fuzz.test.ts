/** Whatever the bytes or the text, the result is a value or a clear refusal: never another throw. */
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { SchemaError } from '../../src/index.ts';
import { lengthField, varintField } from './bytes.ts';
import { generate } from './generate.ts';
import { readPlain } from './plain.ts';
import { protobuf } from './reading.ts';

const SAMPLES = Array.from({ length: 20 }, (_, seed) => generate(seed, 10));
const anyIndex = fc.noBias(fc.nat());

/** Replaces a few of the items, or removes them. */
function edited(items, replacement) {
  const edit = fc.tuple(anyIndex, fc.array(replacement, { maxLength: 2 }));
  return fc.array(edit, { minLength: 1, maxLength: 3 }).map((edits) => {
    const result = [...items];
    for (const [at, added] of edits) result.splice(at % (result.length + 1), 1, ...added);
    return result;
  });
}

function editedBytes(bytes) {
  const byte = fc.oneof(fc.constantFrom(0, 1, 0x7f, 0x80, 0xff), fc.nat(255));
  return edited(bytes, byte).map((each) => Buffer.from(each));
}

/** Also demands both outcomes, or the cases would prove little. */
async function survives(arbitrary, isAccepted) {
  const outcomes = new Set();
  await fc.assert(fc.property(arbitrary, (sample) => void outcomes.add(isAccepted(sample))));
  expect(outcomes).toEqual(new Set([true, false]));
}

function isUsable({ text, references, records }) {
  try {
    const type = protobuf(text, references).recordType();
    type.shape();
    for (const record of records.slice(0, 2)) readPlain(type, record);
    return true;
  } catch (error) {
    if (error instanceof SchemaError) return false;
    throw error;
  }
}

test('records', async () => {
  const damaged = SAMPLES.flatMap(({ text, references, records }) => {
    const type = protobuf(text, references).recordType();
    return records.map((record) => fc.tuple(fc.constant(type), editedBytes(record)));
  });
  await survives(fc.oneof(...damaged), ([type, bytes]) => readPlain(type, bytes) !== 'malformed');
});

test('schemas as text', async () => {
  const damaged = SAMPLES.map((sample) => {
    const words = sample.text.match(/[\w.]+|\S/g);
    const word = fc.constantFrom(...words, 'extend', 'reserved', 'service', '/*', '\\', '-1');
    const texts = edited(words, word).map((each) =>
      each.join(' ').replaceAll(/" (\S+) "/g, '"$1"'),
    );
    return texts.map((text) => ({ ...sample, text }));
  });
  await survives(fc.oneof(...damaged), isUsable);
});

test('schemas as descriptors', async () => {
  const named = (number, name, ...parts) => lengthField(number, lengthField(1, name), ...parts);
  const field = (name, number, ...parts) => named(2, name, varintField(3, number), ...parts);
  const int = varintField(5, 5);
  const isEntry = lengthField(7, varintField(7, 1));
  const entry = named(3, 'E', field('k', 1, int), field('v', 2, lengthField(6, 'C')), isEntry);
  const map = field('m', 1, varintField(4, 3), lengthField(6, '.M.E'));
  const file = [...named(4, 'M', map, entry), ...named(5, 'C', named(2, 'A', varintField(2, 1)))];
  const records = [lengthField(1, varintField(1, 1), varintField(2, 1)), lengthField(1)];
  const overwritten = fc
    .tuple(anyIndex, fc.nat(20))
    .map(([at, byte]) => Buffer.from(file.with(at % file.length, byte)));
  await survives(fc.oneof(overwritten, editedBytes(file)), (bytes) =>
    isUsable({ text: bytes.toString('base64'), records }),
  );
});
