/** Writes Protobuf's wire format by hand. */

const joined = (parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));

export function varint(value) {
  const bytes = [];
  let left = BigInt.asUintN(64, BigInt(value));
  for (; left > 0x7fn; left >>= 7n) bytes.push(Number(left & 0x7fn) | 0x80);
  return Buffer.from([...bytes, Number(left)]);
}

export const fixed = (value, size) => Buffer.from(BigUint64Array.of(value).buffer, 0, size);
export const tag = (number, wireType) => varint(number * 8 + wireType);
export const varintField = (number, value) => joined([tag(number, 0), varint(value)]);
export const group = (number, ...parts) => joined([tag(number, 3), ...parts, tag(number, 4)]);

export function lengthField(number, ...parts) {
  const value = joined(parts);
  return joined([tag(number, 2), varint(value.length), value]);
}
