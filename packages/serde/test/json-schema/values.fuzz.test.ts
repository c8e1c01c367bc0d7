/** Records are read exactly: numbers agree with whole-number arithmetic, and repeated keys show. */
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { checker, fits } from './checking.ts';

const DIGITS = fc.oneof(
  fc.bigInt(-30n, 30n),
  fc.bigInt(-(10n ** 20n), 10n ** 20n),
  fc.bigInt(-3n, 3n).map((offset) => 2n ** 53n + offset),
  fc.bigInt(-3n, 3n).map((offset) => 10n ** 15n + offset),
);
const POWER = fc.oneof(fc.integer({ min: -20, max: 3 }), fc.integer({ min: -330, max: 330 }));
/** `scaled` is the number times 10^330, and so is whole. */
const NUMBER = fc.tuple(DIGITS, POWER, fc.boolean()).map(([digits, power, isPlain]) => ({
  text: isPlain ? plainText(digits, power) : `${digits}e${power}`,
  scaled: digits * 10n ** BigInt(power + 330),
}));

function plainText(digits, power) {
  if (power >= 0) return `${digits * 10n ** BigInt(power)}`;
  const padded = `${digits}`.replace('-', '').padStart(1 - power, '0');
  return `${digits < 0n ? '-' : ''}${padded.slice(0, power)}.${padded.slice(power)}`;
}

test('numbers compare and divide exactly, however they are spelled', async () => {
  const near = fc.tuple(DIGITS, POWER, fc.bigInt(-1n, 1n)).map(([digits, power, offset]) => [
    { text: plainText(digits, power), scaled: digits },
    { text: `${digits + offset}E${power}`, scaled: digits + offset },
  ]);
  await fc.assert(
    fc.property(fc.oneof(near, fc.tuple(NUMBER, NUMBER)), ([value, other]) => {
      const holds = (keyword) => fits(`{"${keyword}":${other.text}}`, value.text);
      expect(holds('minimum')).toBe(value.scaled >= other.scaled);
      expect(holds('const')).toBe(value.scaled === other.scaled);
      if (other.scaled > 0n) expect(holds('multipleOf')).toBe(value.scaled % other.scaled === 0n);
    }),
  );
});

test('a number is an integer if its value is whole', async () => {
  const findFault = checker({ type: 'integer' });
  await fc.assert(
    fc.property(NUMBER, ({ text, scaled }) => {
      expect(findFault(text) === undefined).toBe(scaled % 10n ** 330n === 0n);
    }),
  );
});

test('any JSON equals itself in another layout, and a key that is repeated in it is found', async () => {
  const key = fc.string({ unit: fc.constantFrom('"', '\\', ':', '{', '1e400', 'é', '__proto__') });
  await fc.assert(
    fc.property(key, fc.jsonValue({ maxDepth: 2 }), (name, value) => {
      const findFault = checker({ const: [{ [name]: value }] });
      const entry = `${JSON.stringify(name)} : ${JSON.stringify(value, undefined, 1)}`;
      expect(findFault(`[{${entry}}]`)).toBeUndefined();
      expect(findFault(`[{${entry}},0]`)).toContain('(const)');
      expect(findFault(`[{${entry},${entry}}]`)).toBe('an object in it holds a key twice');
    }),
  );
});
