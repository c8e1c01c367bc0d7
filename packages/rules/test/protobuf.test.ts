/** Rules on Protobuf's well-known types. The reader's own tests are in serde. */
import { expect, test } from 'vitest';
import { lengthField, varintField } from '../../serde/test/protobuf/bytes.ts';
import { reasons, validatorOf } from './rules.ts';

function verdictsOf(declaration, spec, values) {
  const source = `syntax = "proto3"; message M { ${declaration} }`;
  const validate = validatorOf({ schema: { protobuf: { source } }, ...spec });
  return values.map((value) => reasons(validate(value)));
}

test('a rule adds up the units and nanos of Money exactly', () => {
  const fields = ['total.units', 'total.nanos'].map((name) => ({ name, type: 'decimal' }));
  const checks = [{ name: 'price', rule: 'total.units + total.nanos / 1000000000 == 19.99' }];
  const money = (nanos) => lengthField(1, varintField(2, 19), varintField(3, nanos));
  const values = [money(990_000_000), money(990_000_001)];
  expect(verdictsOf('google.type.Money total = 1;', { fields, checks }, values)).toEqual([
    'valid',
    'price:expression',
  ]);
});

test.each([
  'self.item == {"n": dyn(0), "tags": dyn([]), "name": dyn("a"), "note": dyn("b")}',
  'size(self.item) == 4 && "n" in self.item && !("inner" in self.item)',
  'self.item.map(name, name).distinct().size() == 4',
  'self.item.exists(name, name == "tags") && size(self.item.tags) == 0',
])('a message is a map of its set fields and its zero values: %s', (rule) => {
  const declaration = `Item item = 1; message Item {
    int32 n = 1; repeated string tags = 2; string name = 3; optional string note = 4; Item inner = 5; }`;
  const value = lengthField(1, lengthField(3, 'a'), lengthField(4, 'b'));
  expect(verdictsOf(declaration, { checks: [{ name: 'c', rule }] }, [value])).toEqual(['valid']);
});

test("a Duration is text that CEL's duration() reads", () => {
  const fields = [{ name: 'took', type: 'string', rule: 'duration(it) <= duration("1m")' }];
  const values = [0, 1].map((nanos) => lengthField(1, varintField(1, 60), varintField(2, nanos)));
  expect(verdictsOf('google.protobuf.Duration took = 1;', { fields }, values)).toEqual([
    'valid',
    'took:expression',
  ]);
});

test('a number that an open enum lacks, and a date that is no real day, are of the wrong type', () => {
  const fields = [
    { name: 'month', type: 'string' },
    { name: 'day', type: 'date' },
  ];
  const day = (number) =>
    lengthField(2, varintField(1, 2023), varintField(2, 2), varintField(3, number));
  const values = [day(28), day(29), Buffer.concat([varintField(1, 13), day(28)])];
  const declaration = 'google.type.Month month = 1; google.type.Date day = 2;';
  expect(verdictsOf(declaration, { fields }, values)).toEqual(['valid', 'day:type', 'month:type']);
});
