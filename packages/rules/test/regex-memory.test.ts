import { setImmediate as nextTurn } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { compileRegex } from '../src/cel/regex.ts';
import { judgeWith, reasons } from './rules.ts';

setFlagsFromString('--expose-gc');
const collect = runInNewContext('gc');

async function isKept(reference) {
  await nextTurn();
  collect();
  return reference.deref() !== undefined;
}

const judgeBy = (rule) => judgeWith({ checks: [{ name: 'c', rule }] });

test("a rule's pattern stays compiled for as long as the rule lives", async () => {
  const judges = [judgeBy('self.l.all(s, s.matches("^literal$"))')];
  const compiled = new WeakRef(compileRegex('^literal$'));
  expect(await isKept(compiled)).toBe(true);
  judges.pop();
  await expect.poll(() => isKept(compiled)).toBe(false);
});

test("a record's pattern is not kept", async () => {
  const judge = judgeBy('self.s.matches(self.pattern)');
  const record = '{"s":"given","pattern":"^given$"}';
  expect(reasons(judge(record))).toBe('valid');
  const compiled = new WeakRef(compileRegex('^given$'));
  await expect.poll(() => isKept(compiled)).toBe(false);
  expect(reasons(judge(record))).toBe('valid');
});
