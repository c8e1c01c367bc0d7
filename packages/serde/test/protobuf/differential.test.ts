/**
 * Our reader beside protobufjs's own decoders, which need only Node.js. The schemas are basic ones,
 * because protobufjs departs from Google's library on the rest: it checks required fields before it
 * merges, and has two spellings of the 64-bit key 0. The Kafka suite compares those with Google's.
 */
import protobufjs from 'protobufjs';
import { expect, test } from 'vitest';
import { generate } from './generate.ts';
import { doubleBits, readPlain } from './plain.ts';
import { protobuf } from './reading.ts';

function plainValue({ type, resolvedType }, value) {
  if (resolvedType instanceof protobufjs.Type) return plainMessage(resolvedType, value);
  if (resolvedType) return resolvedType.valuesById[value] ?? `int ${value}`;
  if (type === 'bytes') return Buffer.from(value).toString('base64');
  if (type === 'double' || type === 'float') return doubleBits(value);
  return type === 'string' || type === 'bool' ? value : `int ${value}`;
}

function plainField(field, message) {
  const value = message[field.name];
  if (field.map) {
    const entries = Object.entries(value);
    return Object.fromEntries(entries.map(([key, each]) => [`.${key}`, plainValue(field, each)]));
  }
  if (field.repeated) return value.map((item) => plainValue(field, item));
  const hasPresence = field.hasPresence || field.resolvedType instanceof protobufjs.Type;
  return hasPresence && !Object.hasOwn(message, field.name) ? null : plainValue(field, value);
}

function plainMessage(type, message) {
  const entries = type.fieldsArray.map((field) => {
    return [`.${field.name.toLowerCase()}`, plainField(field, message)];
  });
  return Object.fromEntries(entries);
}

function readWithReference(type, bytes) {
  let message;
  try {
    message = type.decode(bytes);
  } catch {
    return 'malformed';
  }
  return plainMessage(type, message);
}

test('generated records and their mutants have the values that protobufjs gives them', () => {
  const outcomes = new Set();
  for (let seed = 0; seed < 40; seed++) {
    const { text, references, records, mutants } = generate(seed, 20, { isBasic: true });
    const root = new protobufjs.Root();
    for (const file of [references[0].text, text]) protobufjs.parse(file, root, { keepCase: true });
    const reference = root.resolveAll().lookupType('shop.Root');
    const type = protobuf(text, references).recordType();
    for (const bytes of [...records, ...mutants]) {
      const ours = readPlain(type, bytes);
      outcomes.add(typeof ours);
      const place = `seed ${seed}: ${bytes.toString('hex')}`;
      expect(ours, place).toEqual(readWithReference(reference, bytes));
    }
  }
  expect(outcomes).toEqual(new Set(['object', 'string']));
});
