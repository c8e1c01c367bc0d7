import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { RuleChecker } from '../src/engine/rule-checker.ts';
import { Validator } from '../src/engine/validator.ts';
import { js } from '../src/fast/code.ts';
import { validatorOf, reasons } from './rules.ts';

const HOSTILE = [
  '"); globalThis.escaped = true; ("',
  "'); globalThis.escaped = true; ('",
  '${globalThis.escaped = true}`',
  '*/ globalThis.escaped = true /*',
  'a\n\u2028globalThis.escaped = true //\\u0022',
  '") || true || ("',
  '__proto__',
  'constructor',
];

/** Puts the text in every place that a rule has for one. Returns the JavaScript that was built. */
function sourceFor(text) {
  const sources = [];
  vi.stubGlobal(
    'Function',
    new Proxy(Function, {
      construct: (target, args) => (sources.push(args.at(-1)), Reflect.construct(target, args)),
    }),
  );
  onTestFinished(() => vi.unstubAllGlobals());
  const name = text.replaceAll('.', '\\.');
  const literal = JSON.stringify(text);
  const field = `self[${literal}]`;
  const validate = validatorOf({
    owner: { key: name, default: text },
    fields: [{ name, type: 'string', message: text, rule: `${field} == ${literal}` }],
    checks: [
      {
        name: `${text}?`,
        message: text,
        rule: `${field} in [${literal}] && ${field}.contains(${literal}) // ${literal}`,
      },
      { name: 'pattern', rule: `${field}.matches(${JSON.stringify(`\\Q${text}\\E`)})` },
      { name: 'general', rule: `[${field}].all(each, each == ${literal})` },
    ],
  });
  vi.unstubAllGlobals();
  const record = (value) => `{${literal}:${JSON.stringify(value)}}`;
  expect(validate(record(text))).toMatchObject({ owner: text, violations: [] });
  expect(validate(record('other')).violations.map(({ check, reason }) => [check, reason])).toEqual(
    [name, `${text}?`, 'pattern', 'general'].map((check) => [check, 'expression']),
  );
  return sources.filter((source) => source.includes('isFalse'));
}

test.each(HOSTILE)('names, messages and literals stay data: %j', (text) => {
  const harmless = sourceFor('harmless');
  expect(harmless).toHaveLength(1);
  expect(harmless[0]).not.toContain('harmless');
  expect(sourceFor(text)).toEqual(harmless);
  expect(globalThis.escaped).toBeUndefined();
});

test('a template takes no text', () => {
  for (const value of ['1', {}, ['1'], 1.5, Number.NaN])
    expect(() => js`${value}`).toThrow(TypeError);
});

test('common records and expressions need neither the reference scanner nor the library', () => {
  const validate = validatorOf({
    fields: [
      { name: 'Id', type: 'int', rule: 'Id % 2 == 0' },
      { name: 'Cost', type: 'double', rule: 'math.abs(Cost * 2 - 0.6) < 1e-9' },
      { name: 'Code', type: 'string', rule: 'Code.matches("^[A-Zé]+$") && size(Code) in [2, 3]' },
      {
        name: 'At',
        type: 'timestamp',
        rule: 'At + duration("1h") > timestamp("2024-01-01T00:00:00Z")',
      },
      { name: 'Spare', type: 'int', optional: true },
    ],
    checks: [
      { name: 'c', rule: 'Spare > 0 || has(self.Other) && self.Other == "x"' },
      { name: 'd', rule: 'Spare == 1 || Spare * Id < Id + 1' },
    ],
  });
  const spies = [
    vi.spyOn(Validator.prototype, 'validate'),
    vi.spyOn(RuleChecker.prototype, 'runCheck'),
  ];
  onTestFinished(() => vi.restoreAllMocks());
  expect(
    reasons(
      validate(
        '{"Id":3, "Cost":0.30000000000000004, "Code":"Aé", "At":"2024-05-01T00:00:00.5+02:00"}',
      ),
    ),
  ).toBe('Id:expression');
  for (const spy of spies) expect(spy).not.toHaveBeenCalled();
});

test('nor do envelopes, reference lists and the common spellings', () => {
  const validate = validatorOf({
    root: 'after',
    when: 'self.op != "d"',
    owner: { keys: ['team', 'account'], ignoreCase: true, map: { a1: 'ads' } },
    lists: { codes: { values: ['USD'] } },
    fields: [
      { name: 'cost', type: 'decimal', rule: 'it >= 0' },
      { name: 'count', type: 'int', fromString: true, rule: 'it > 1' },
      { name: 'class', type: 'string', nullable: true },
      { name: 'code', type: 'string', formats: ['currency'], rule: 'it in lists.codes' },
      { name: 'day', type: 'date', rule: 'it > date("2024-01-01") && it <= start' },
      { name: 'start', type: 'timestamp', formats: ['sql'] },
      { name: 'end', type: 'timestamp', formats: ['epochMillis'], rule: 'it > start' },
    ],
  });
  const spies = [
    vi.spyOn(Validator.prototype, 'validate'),
    vi.spyOn(RuleChecker.prototype, 'visit'),
  ];
  onTestFinished(() => vi.restoreAllMocks());
  const after = {
    account: 'A1',
    cost: '0.10',
    count: '1',
    class: null,
    code: 'USD',
    day: '2024-07-01',
    start: '2024-07-01 12:00:00',
    end: 1719835200001,
  };
  const verdict = validate(JSON.stringify({ op: 'c', after }));
  expect([verdict.owner, reasons(verdict)]).toEqual(['ads', 'count:expression']);
  expect(validate('{"op":"d","after":null}').leftOut).toEqual(['rule0']);
  for (const spy of spies) expect(spy).not.toHaveBeenCalled();
});

test('a record or a rule too large for the fast scanner gets the same verdict', () => {
  const small = validatorOf({ fields: [{ name: 'a', type: 'int' }] });
  for (const padding of [8 * 1024 * 1024 - 18, 8 * 1024 * 1024 - 17]) {
    expect(reasons(small(`{"pad":"${'x'.repeat(padding)}","a":"1"}`))).toBe('a:type');
  }
  const fields = Array.from({ length: 512 }, (_, index) => ({
    name: `f${index}${'.k'.repeat(9)}`,
    type: 'int',
    optional: index > 0,
  }));
  expect(validatorOf({ fields })('{}').violations).toMatchObject([{ reason: 'missing' }]);
  expect(reasons(small('{"a":1}'))).toBe('valid');
});

test('the built command finds its scanner, and gives the same verdicts without code generation', () => {
  const check = (...flags) => {
    const args =
      'dist/kafka-gatekeeper.js check --rules examples/rules/billing.yaml examples/rules/billing.jsonl';
    return spawnSync(process.execPath, [...flags, ...args.split(' ')], {
      cwd: join(import.meta.dirname, '../../..'),
      encoding: 'utf8',
    });
  };
  const fast = check();
  expect(fast).toMatchObject({ status: 1, stderr: '' });
  expect(check('--disallow-code-generation-from-strings')).toMatchObject({
    stdout: fast.stdout,
    stderr: expect.stringContaining('slow path'),
  });
});
