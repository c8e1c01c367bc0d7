import { describe, expect, test } from 'vitest';
import { FieldTree, Malformed, PartDecoder } from '../src/index.ts';

const tree = new FieldTree([['a'], ['m', 'k']]);
const slot = tree.slotOf(['a']);
const decoder = new PartDecoder('value', tree);
const fast = decoder.createFastDecoder(new Set());

function recordOf(json) {
  const bytes = Buffer.from(`key${json}rest`);
  return { bytes, valueStart: 3, valueLength: bytes.length - 7, headers: () => [] };
}

describe.each([
  ['the decoder', (json) => decoder.decode(recordOf(json), 't')],
  ['the fast decoder', (json) => fast.decode(recordOf(json)) && fast.output.fields],
])('%s', (_, decode) => {
  test.each([
    ['9007199254740993', { int: 9007199254740993n, double: 2 ** 53, decimal: '9007199254740993' }],
    ['0.10', { double: 0.1, decimal: '0.10' }],
    ['"1970-01-01T01:00:00.5+01:00"', { string: expect.any(String), timestamp: 500_000_000n }],
    ['"2023-02-29T00:00:00Z"', { string: '2023-02-29T00:00:00Z' }],
    ['false', { bool: false }],
    ['[1,1.0]', { list: [1n, 1] }],
    ['{"k":null}', { map: new Map() }],
    ['null', {}],
  ])('reads %s as the types that it fits, and as no other', (json, expected) => {
    const fields = decode(`{"a":${json}}`);
    for (const type of 'string int double decimal bool timestamp list map'.split(' ')) {
      expect(fields.read(slot, type), type).toEqual(expected[type]);
      expect(fields.is(slot, type), type).toBe(type in expected);
    }
  });

  test('reads the whole record, with the fields that are not in the tree', () => {
    const fields = decode('{"m":{"k":"v"},"other":2}');
    expect(fields.readUntyped(tree.slotOf(['m', 'k']))).toBe('v');
    expect(Object.fromEntries(fields.readWhole())).toEqual({ m: new Map([['k', 'v']]), other: 2n });
  });
});

test('the fast decoder leaves a repeated field and a malformed value to the decoder', () => {
  const [repeated, list] = [recordOf('{"a":1,"a":2}'), recordOf('[]')];
  expect([fast.decode(repeated), fast.decode(list)]).toEqual([false, false]);
  expect(decoder.decode(repeated, 't').isRepeated(slot)).toBe(true);
  expect(decoder.decode(list, 't')).toStrictEqual(
    new Malformed('the value is a list, not a JSON object'),
  );
});
