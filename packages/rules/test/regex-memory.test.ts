import { setImmediate as nextTurn } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { compileRegex } from '../src/cel/regex.ts';
import { validatorOf, reasons } from './rules.ts';

setFlagsFromString('--expose-gc');
const collect = runInNewContext('gc');

async function isKept(reference) {
  await nextTurn();
  collect();
  return reference.deref() !== undefined;
}

const validatorWith = (rule) => validatorOf({ checks: [{ name: 'c', rule }] });

test("a rule's pattern stays compiled for as long as the rule lives", async () => {
  const validates = [validatorWith('self.l.all(s, s.matches("^literal$"))')];
  const compiled = new WeakRef(compileRegex('^literal$'));
  expect(await isKept(compiled)).toBe(true);
  validates.pop();
  await expect.poll(() => isKept(compiled)).toBe(false);
});

test("a record's pattern is not kept", async () => {
  const validate = validatorWith('self.s.matches(self.pattern)');
  const record = '{"s":"given","pattern":"^given$"}';
  expect(reasons(validate(record))).toBe('valid');
  const compiled = new WeakRef(compileRegex('^given$'));
  await expect.poll(() => isKept(compiled)).toBe(false);
  expect(reasons(validate(record))).toBe('valid');
});
