import { expect, test } from 'vitest';
import { Validator } from '../../src/engine/validator.ts';
import { recordView } from '../../src/index.ts';
import { FieldTree } from '../../../serde/src/field-tree.ts';
import { FastValidator } from '../../src/fast/fast-validator.ts';
import { WasmScanner } from '../../../serde/src/json/wasm-scanner.ts';
import { CASES, compile, FIRST_SEED, generateRule, outline } from './cases.ts';
import { generator } from './generate.ts';

/** Adds one to a tally whenever a method is called in a way that `counts`. */
function spy(object, method, tally, key, counts = () => true) {
  const original = object[method].bind(object);
  object[method] = (...args) => {
    if (counts(...args)) tally[key]++;
    return original(...args);
  };
}

/** Fails if the fast path and the reference differ. Returns what happened, and how often. */
function compare(cases, spelled, recordsPerSeed) {
  const tally = { rescanned: 0, interpreted: 0, expressions: 0 };
  const seen = new Set();
  for (let seed = FIRST_SEED; seed < FIRST_SEED + cases / recordsPerSeed; seed++) {
    const generate = generator(seed * 7919, spelled);
    const rules = ['a', 'b'].slice(0, 1 + (seed % 2)).map((name) => generateRule(generate, name));
    const [reference, fallback] = [new Validator(rules), new Validator(rules)];
    const fast = FastValidator.create(fallback);
    spy(fallback, 'validate', tally, 'rescanned');
    for (const checker of fallback.checkers)
      spy(checker, 'runCheck', tally, 'interpreted', (check) => check.condition);
    for (const checker of reference.checkers)
      spy(checker, 'runCheck', tally, 'expressions', (check) => check.condition);

    for (let index = 0; index < recordsPerSeed; index++) {
      const sample = generate.record();
      const record = recordView(sample);
      const [skipped, skippedByFast] = [new Map(), new Map()];
      const expected = reference.validate(record, 't', skipped);
      const actual = outline(fast.validate(record, 't', skippedByFast), skippedByFast);
      if (actual !== outline(expected, skipped)) {
        expect(actual, `seed ${seed}: ${JSON.stringify(sample.value?.toString('latin1'))}`).toBe(
          outline(expected, skipped),
        );
      }
      if (skipped.size > 0) seen.add('skipped');
      if (expected.leftOut) seen.add('left out');
      for (const { reason } of expected.violations) seen.add(reason);
    }
  }
  console.info(`${cases} records`, tally);
  return { tally, seen };
}

test('the fast path gives the verdicts, owners and skips of the reference', { timeout: 0 }, () => {
  const { tally, seen } = compare(CASES, false, 200);
  // The comparison would prove nothing if the fast path passed everything on.
  expect(tally.rescanned).toBeLessThan(CASES * 0.45);
  expect(tally.interpreted).toBeLessThan(tally.expressions * 0.6);
  expect(seen.size).toBe(7);
});

test('it does so for envelopes, lists, keys and every spelling too', { timeout: 0 }, () => {
  const cases = CASES / 5;
  const { tally, seen } = compare(cases, true, 50);
  expect(tally.rescanned).toBeLessThan(cases * 0.3);
  expect(tally.interpreted).toBeLessThan(tally.expressions * 0.8);
  expect(seen.size).toBe(8);
});

test('the order of operands changes no verdict', { timeout: 0 }, () => {
  const seen = new Set();
  for (let seed = FIRST_SEED; seed < FIRST_SEED + CASES / 20; seed++) {
    const generate = generator(seed * 7919);
    const checks = generate.mirrored().map((rule, index) => ({ name: `c${index}`, rule }));
    const { rule, problems } = compile({ ...generate.spec(), checks });
    expect(problems.length, checks[0].rule).not.toBe(1);
    if (problems.length > 0) continue;
    const reference = new Validator([rule]);
    const validator = seed % 2 === 0 ? reference : FastValidator.create(reference);
    for (let index = 0; index < 20; index++) {
      const skipped = new Map();
      const { violations } = validator.validate(recordView(generate.record()), 't', skipped);
      const [one, other] = rule.checks.slice(-2).map(({ name, id }) => {
        return skipped.has(id) ? 'skipped' : violations.find(({ check }) => check === name)?.reason;
      });
      if (one !== other) expect(one, `seed ${seed}: ${checks[0].rule}`).toBe(other);
      seen.add(one);
    }
  }
  expect(seen).toEqual(new Set([undefined, 'skipped', 'expression', 'error']));
});

test('a number that the fast scanner reads is the double that JavaScript reads', () => {
  const generate = generator(FIRST_SEED);
  const scanner = new WasmScanner();
  const table = scanner.buildTable(new FieldTree([['x']]), new Set());
  let read = 0;
  for (let index = 0; index < 20_000; index++) {
    const text = generate.number();
    const bytes = Buffer.from(`{"x":${text}}`);
    expect(scanner.scan(table, bytes, 0, bytes.length)).toBe(true);
    if (Number.isNaN(scanner.numbers[2])) continue;
    expect(scanner.numbers[2], text).toBe(Number(text));
    read++;
  }
  expect(read).toBeGreaterThan(10_000);
});
