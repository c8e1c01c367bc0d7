import { describe, expect, test } from 'vitest';
import { changedMeanings } from '../src/engine/changed-meaning.ts';
import { parseRules } from '../src/index.ts';
import { validatorOf, outcomeOf, reasons, resource } from './rules.ts';

const optional = (types) =>
  Object.entries(types).map(([name, type]) => ({ name, type, optional: true }));
const FIELDS = [
  ...optional({ A: 'string', B: 'string', Class: 'string', T: 'string', Net: 'string' }),
  ...optional({ P: 'double', Q: 'double', C: 'double', N: 'int', Refund: 'bool', L: 'list' }),
  ...optional({ Start: 'timestamp', End: 'timestamp', Tags: 'map', 'Tags.env': 'string' }),
  { name: 'Needed', type: 'string' },
  { name: 'Meta', type: 'map' },
  ...optional({ 'Meta.env': 'string' }),
];
const COST = 'Class == "Correction" || P*Q == C';
const NOON = '2024-09-01T12:00:00Z';

/** Each case runs with its other fields absent, and again with the optional ones null. */
function expectOutcome(rule, record, expected) {
  const flat = FIELDS.filter(({ name }) => !name.includes('.'));
  const nulls = Object.fromEntries(flat.map(({ name }) => [name, null]));
  expect(outcomeOf(FIELDS, rule, record)).toBe(expected);
  expect(outcomeOf(FIELDS, rule, { ...nulls, ...record })).toBe(expected);
}

describe('an absent optional field', () => {
  test.each([
    ['End > Start', { Start: NOON }, 'skip'],
    [COST, { P: 2, Q: 3, C: 7 }, 'fail'],
    [COST, { P: 2, Q: 3, C: 6 }, 'pass'],
    [COST, { Q: 3, C: 7 }, 'skip'],
    ['A != "x" || C > 0', { C: -1 }, 'pass'],
    ['!(A == "x")', {}, 'skip'],
    ['A == B', { A: 'x' }, 'skip'],
    ['A == B', {}, 'skip'],
    ['A in ["x","y"]', {}, 'skip'],
    ['Refund || C > 0', { C: -1 }, 'fail'],
    ['T != "card" || Net in ["visa"]', { T: 'card' }, 'fail'],
  ])('%s on %j is a %s', expectOutcome);

  test.each([
    '"x" == A',
    '!(A != "x")',
    'self["A"] == "x" + "y"',
    'A in {"x": 1}',
    '"x" in L',
    'L == []',
    'N == -1',
    `End == timestamp("${NOON}")`,
    'Refund == true',
    'Refund == false',
    '!!Refund',
    '(Refund ? true : false)',
    '(C < 0 ? Refund : true)',
    '[1].exists(i, Refund)',
    '["x", "y"].exists(v, A == v)',
    'cel.bind(v, "x", A == v)',
    'Tags.env == "dev"',
    'Tags.undeclared == "dev"',
  ])('makes %s false', (test) => expectOutcome(`${test} || C > 0`, { C: -1 }, 'fail'));

  test.each([
    'N > 0',
    'N + 1 == 1',
    'size(A) == 0',
    'A.startsWith("x")',
    'A == T',
    'A != T',
    'A in [T]',
    '[T].exists(v, A == v)',
    '!(N > 0)',
    'Refund == (C > 0)',
  ])('makes %s unknown', (test) => {
    expectOutcome(`${test} || C > 0`, { C: -1, T: 't' }, 'skip');
    expectOutcome(`${test} || C < 0`, { C: -1, T: 't' }, 'pass');
    expectOutcome(`${test} && C > 0`, { C: -1, T: 't' }, 'fail');
  });

  test.each([
    ['A == "x" && C > 0', { C: 1 }, 'skip'],
    ['C > 0 && (C < 9 && Refund)', { C: 1 }, 'skip'],
    ['A == "x" || B == "y"', {}, 'skip'],
    ['A == "x" || B == "y"', { B: 'z' }, 'fail'],
    ['(A == "x" && C > 0) || C > 9', { C: 1 }, 'fail'],
    ['has(self.B) || A == "x"', {}, 'fail'],
    ['B != null || A == "x"', {}, 'fail'],
    ['kafka.topic == "other" || A == "x"', {}, 'fail'],
    ['Tags.undeclared == "x"', {}, 'skip'],
    ['A == "x" || self.u > 0', {}, 'skip'],
    ['self.u > 0 || A == "x"', {}, 'skip'],
    ['A == "x" && self.u > 0', {}, 'error'],
    [`!has(self.Class) || ${COST}`, { P: 2, Q: 3, C: 7 }, 'pass'],
  ])('stays optional: %s on %j is a %s', expectOutcome);

  test('stays optional in the rule of another field, and does not run its own', () => {
    const fields = [
      { name: 'A', type: 'string', optional: true, rule: 'false' },
      { name: 'N', type: 'int', rule: 'N > 0 && A == "x" && (A == "x" || N < 9)' },
    ];
    const validate = validatorOf({ fields });
    expect(['{"N":1}', '{"N":9}'].map((value) => reasons(validate(value)))).toEqual([
      'valid',
      'N:expression',
    ]);
  });
});

test.each([
  ['A == "x" || C > 0', { A: 7, C: -1 }, 'skip'],
  ['Needed == "x" || C > 0', { C: -1 }, 'skip'],
  ['Tags.env == "x" || C > 0', { Tags: 7, C: -1 }, 'skip'],
  ['Meta.env == "x" || C > 0', { C: -1 }, 'skip'],
  ['Meta.env == "x" || C > 0', { Meta: {}, C: -1 }, 'fail'],
])('a field that is reported already stays unknown: %s on %j is a %s', expectOutcome);

describe('an unknown hides no error, in any order', () => {
  test.each([
    ['A == "x"', 'self.u > 0', (a, b) => `${a} || ${b}`],
    ['Needed == "x"', 'self.u > 0', (a, b) => `${a} || ${b}`],
    ['A == "x"', 'self.u > 0', (a, b) => `${a} && ${b}`],
    ['N', '1 / int(C)', (a, b) => `${a} + ${b} > 0`],
    ['N', 'self.u[0]', (a, b) => `${a} == ${b}`],
    ['A', 'self.u[0]', (a, b) => `${a}.contains(${b})`],
    ['N', 'self.u[0]', (a, b) => `1 in [${a}, ${b}]`],
    ['N', 'self.u[0]', (a, b) => `size({"a": ${a}, "b": ${b}}) == 2`],
    ['N', 'self.u[0]', (a, b) => `math.least(${a}, ${b}) > 0`],
    ...['all', 'exists', 'exists_one'].map((macro) => [
      '0',
      '1',
      (a, b) => `[${a}, ${b}].${macro}(i, 1 / (i + int(C)) > 0 && N > 0)`,
    ]),
    ...['filter', 'map'].map((macro) => [
      '0',
      '1',
      (a, b) => `size([${a}, ${b}].${macro}(i, 1 / (i + int(C)) > N)) > 0`,
    ]),
  ])('with %s and %s (%#)', (a, b, write) => {
    expectOutcome(write(a, b), { C: 0, u: [] }, 'error');
    expectOutcome(write(b, a), { C: 0, u: [] }, 'error');
  });

  test.each([
    ['N > 0 || self.u > 0 || C == 0', 'pass'],
    ['[0, 1, 2].exists(i, 2 / (i + int(C)) == 1 || N > 0)', 'pass'],
    ['[0, 1, 2].all(i, 2 / (i + int(C)) == 2 && N > 0)', 'fail'],
    ['[1, 2].all(i, 2 / (i + int(C)) > N)', 'skip'],
    ['[1, 2].exists_one(i, 2 / (i + int(C)) == 1 || N > 0)', 'skip'],
    ['size([1, 2].map(i, 2 / (i + int(C)) > N, i)) == 0', 'skip'],
  ])('and %s is a %s', (rule, expected) => expectOutcome(rule, { C: 0 }, expected));
});

describe("an optional field's rule", () => {
  const load = (rule) => () =>
    validatorOf({
      fields: [
        { name: 'Job.End', type: 'int', optional: true, rule },
        { name: 'Status', type: 'string' },
      ],
    });

  test.each([
    'Status != "done" || has(self.Job.End)',
    'Job.End != null || Status != "done"',
    '!(Status == "done" && Job.End == null)',
    'Status == "done" ? has(self.Job) : true',
    'Job.End > 0 && (Status != "done" || has(Job.End))',
    'has(self.Job.End)',
  ])('is refused if it could only fail without the field: %s', (rule) => {
    expect(load(rule)).toThrow(
      /spec.fields\[0\].rule: can never fail.* Move the condition to checks/,
    );
  });

  test.each([
    '!has(self.Job.End) || Job.End > 0',
    'has(self.Job.End) && Job.End > 0',
    'Status == "done" || !has(self.Job.End)',
    'has(self.Job.Start)',
  ])('loads if it can fail: %s', (rule) => expect(load(rule)).not.toThrow());
});

test.each([
  [COST, ['self.Class']],
  ['Refund || C > 0', ['self.Refund']],
  ['T != "card" || Net in ["visa"]', ['self.Net']],
  ['A == "x" || B == "y"', ['self.A', 'self.B']],
  ['(Refund ? -C : C) > 0', ['self.Refund']],
  ['Tags.team == "x" || C > 0', ['self.Tags']],
  [`!has(self.Class) || ${COST}`, []],
  ['has(self.A) && (A == "x" || C > 0)', []],
  ['A != "x" || C > 0', []],
  ['A == "x" || A == "y"', []],
  ['A in ["x"] && C > 0', []],
  ['Needed == "x" || C > 0', []],
  ['N / 2 > 0 && self.u / 2.0 > 0', []],
])('%s can newly fail for lack of %j', (rule, fields) => {
  const { rules } = parseRules(
    JSON.stringify(resource({ fields: FIELDS, checks: [{ name: 'c', rule }] })),
    'r',
  );
  expect(changedMeanings(rules).map((line) => /!has\((.*?)\)/.exec(line)?.[1])).toEqual(fields);
});
