import { afterEach, describe, expect, test, vi } from 'vitest';
import {
  enforcedRules,
  exemptionsOf,
  parseRules,
  quarantines,
  recordView,
  VerdictCounts,
  withholdingRules,
} from '../src/index.ts';
import { reasons, resource, validatorOf } from './rules.ts';

afterEach(() => void vi.useRealTimers());

const load = (spec) => parseRules(JSON.stringify(resource(spec)), 'test.json');
const record = (fields) =>
  JSON.stringify({ team: 'web', id: 1, cost: 1, currency: 'USD', note: '', ...fields });

const MIXED = {
  owner: { key: 'team' },
  fields: [
    { name: 'id', type: 'int' },
    { name: 'cost', type: 'double' },
    { name: 'currency', type: 'string', rule: 'size(currency) == 3', action: 'Quarantine' },
    { name: 'note', type: 'string', action: 'Mark' },
  ],
  checks: [{ name: 'positive', rule: 'cost > 0', action: 'Reject' }],
};

describe("a check's action", () => {
  test.each([
    [{}, 'Observe'],
    [{ id: 'x' }, 'Observe'],
    [{ note: 1 }, 'Mark'],
    [{ currency: 'dollar' }, 'Quarantine'],
    [{ currency: undefined }, 'Quarantine'],
    [{ cost: -1 }, 'Reject'],
    [{ id: 'x', note: 1, currency: '' }, 'Quarantine'],
  ])('in an Observe rule gives %j the action %s', (fields, action) => {
    expect(validatorOf(MIXED)(record(fields)).action).toBe(action);
    expect(load(MIXED).explainer('t')({ value: record(fields) }).action).toBe(action);
  });

  test("can be milder than the rule's", () => {
    const fields = [MIXED.fields[0], { name: 'note', type: 'string', action: 'Observe' }];
    const validate = validatorOf({ action: 'Reject', fields });
    expect(validate(record({ note: 1 })).action).toBe('Observe');
    expect(validate(record({ note: 1, id: 'x' })).action).toBe('Reject');
    expect(validate('garbage').action).toBe('Reject');
  });

  test.each([
    'garbage',
    '[]',
    '{"cost":-1,"cost":1}',
    record({ cost: '-1' }),
    record({ cost: undefined }),
  ])('is not escaped by %s, which the check cannot judge', (value) => {
    expect(validatorOf(MIXED)(value).action).toBe('Reject');
  });

  test.each([
    [{ items: [{ price: 1, fee: 1 }] }, 'Observe'],
    [{ items: [{ price: 1, fee: 1, other: 1 }] }, 'Observe'],
    [{ items: [{ price: -1, fee: 1 }] }, 'Reject'],
    [{ items: 'x' }, 'Reject'],
    [{ items: ['x'] }, 'Reject'],
    [
      {
        items: [
          { price: 1, fee: 0 },
          { price: 1, fee: 'x' },
        ],
      },
      'Quarantine',
    ],
  ])('inside a list gives %j the action %s', (value, action) => {
    const validate = validatorOf({
      fields: [
        { name: 'items', type: 'list' },
        { name: 'items[]', type: 'map', closed: true },
        { name: 'items[*].price', type: 'decimal', rule: 'it > 0', action: 'Reject' },
        { name: 'items[].fee', type: 'int', rule: 'it > 0' },
      ],
      checks: [{ name: 'fees', rule: 'items.map(i, i.fee).sum() < 9', action: 'Quarantine' }],
    });
    expect(validate(JSON.stringify(value)).action).toBe(action);
  });

  const FEW = { name: 'few', rule: 'size(items) < 3', action: 'Reject' };

  test.each([
    ['x', 'Reject'],
    [undefined, 'Reject'],
    [[{ price: 1 }, { price: 1 }, 1], 'Reject'],
    [[{ price: 'x' }, { price: 1 }, 1], 'Reject'],
    [[{ price: 'x' }], 'Observe'],
  ])('on a list that only its items declare gives %j the action %s', (items, action) => {
    const validate = validatorOf({
      fields: [{ name: 'items[].price', type: 'int' }],
      checks: [FEW],
    });
    expect(validate(JSON.stringify({ items })).action).toBe(action);
  });

  test('is not escaped by a mistyped item that follows a milder failure', () => {
    const fields = [{ name: 'items[]', type: 'map', closed: true }];
    const validate = validatorOf({ fields, checks: [FEW] });
    expect(validate('{"items":[{"extra":1}]}').action).toBe('Observe');
    expect(validate('{"items":[{"extra":1},{},"x"]}').action).toBe('Reject');
  });

  test('tells the error of a field named `value` from that of `when`', () => {
    const validate = validatorOf({
      when: '1 / self.n == 1',
      fields: [{ name: 'value', type: 'int', rule: '1 / it == 1', action: 'Mark' }],
      checks: [{ name: 'strict', rule: 'value >= 0', action: 'Reject' }],
    });
    expect(validate('{"n":1,"value":0}').action).toBe('Mark');
    expect(validate('{"n":0,"value":1}').action).toBe('Reject');
  });

  test.each(['Allow', 'Deny'])('on a header holds for a tombstone under %s', (tombstones) => {
    const checks = [{ name: 'traced', rule: '"trace" in kafka.headers', action: 'Reject' }];
    const validate = validatorOf({ schema: { ignore: true }, tombstones, checks });
    expect(validate(null).action).toBe('Reject');
    expect(validate(null, { headers: { trace: '1' } }).action).toBe('Observe');
  });

  test.each([
    { checks: [{ name: 'trial', rule: 'ids.all(a, ids.exists(b, b >= a))', action: 'Observe' }] },
    {
      fields: [
        { name: 'items[].id', type: 'int', rule: 'ids.exists(b, b >= it)', action: 'Observe' },
      ],
    },
  ])('that only observes cannot use up the budget of those that reject: %j', (trial) => {
    const { fields = [], checks = [] } = trial;
    const validate = validatorOf({
      action: 'Reject',
      fields: [{ name: 'ids', type: 'list' }, ...fields, { name: 'items[].n', type: 'int' }],
      checks: [...checks, { name: 'positive', rule: 'ids.all(id, id >= 0)' }],
    });
    const ids = [...Array(2000).keys()];
    const verdict = validate(JSON.stringify({ ids, items: ids.map((id) => ({ id, n: 1 })) }));
    expect(verdict).toMatchObject({ violations: [{ reason: 'error' }], action: 'Observe' });
  });

  test.each([
    ['checks', { name: 'costly', rule: 'ids.all(a, ids.exists(b, b >= a))' }],
    ['fields', { name: 'items[].id', type: 'int', rule: 'ids.exists(b, b >= it)' }],
  ])('is not taken because one of the %s is exempt and uses up a budget', (list, costly) => {
    const spec = {
      action: 'Reject',
      owner: { key: 'team' },
      fields: [
        { name: 'ids', type: 'list' },
        { name: 'items[].n', type: 'int', rule: 'it > 0' },
      ],
      checks: [{ name: 'positive', rule: 'ids.all(id, id >= 0)' }],
      exemptions: [
        { owner: 'web', checks: [costly.name], until: '2999-01-01' },
        { owner: 'app', checks: ['positive', 'items[].n'], until: '2999-01-01' },
      ],
    };
    const validate = validatorOf({ ...spec, [list]: [costly, ...spec[list]] });
    const ids = [...Array(2000).keys()];
    const verdictOn = (team, n) =>
      validate(JSON.stringify({ team, ids, items: ids.map((id) => ({ id, n })) }));
    expect(verdictOn('web', 1)).toMatchObject({ violations: [], exempt: [{ reason: 'error' }] });
    expect(reasons(verdictOn('web', 0))).toBe('items[].n:expression');
    expect(reasons(verdictOn('app', 1))).toBe(`${costly.name}:error`);
  });

  test('applies to a field of the key, and to a record on which `when` fails', () => {
    const validate = validatorOf({
      when: '1 / self.n == 1',
      key: { format: 'json' },
      fields: [{ name: 'kafka.key.id', type: 'int', action: 'Reject' }],
    });
    const actions = [
      ['{"id":1}', 1],
      ['{}', 1],
      ['{}', 2],
      ['{"id":1}', 0],
    ].map(([key, n]) => validate(JSON.stringify({ n }), { key }).action);
    expect(actions).toEqual(['Observe', 'Reject', 'Observe', 'Reject']);
  });

  test('leaves a field that it reads the action that the field names', () => {
    const fields = [{ name: 'cost', type: 'double', action: 'Observe' }];
    const validate = validatorOf({ fields, checks: MIXED.checks });
    expect(validate(record({ cost: '-1' })).action).toBe('Observe');
  });

  test('does not apply to a tombstone', () => {
    const verdict = validatorOf({ ...MIXED, tombstones: 'Deny' })(null);
    expect([reasons(verdict), verdict.action]).toEqual(['value:tombstone', 'Observe']);
  });

  test("withholds as the rule's own does, and keeps `release` from ending that", () => {
    const rules = load(MIXED);
    expect(rules.forTopic('t').strictestAction).toBe('Reject');
    expect(quarantines(rules, 't')).toBe(true);
    expect(withholdingRules(rules, 't')).toHaveLength(1);
    expect(enforcedRules(rules.rules)).toMatchObject([{ action: 'Quarantine' }]);
    const observing = load({ fields: [{ name: 'id', type: 'int', action: 'Observe' }] });
    expect(enforcedRules(observing.rules)).toEqual([]);
  });
});

describe("a rule's digest", () => {
  const digest = (spec) => enforcedRules(load(spec).rules)[0].digest;
  const exemptions = [{ owner: 'web', until: '2030-01-01' }];

  test('differs between rules that stop or mark different records', () => {
    const specs = [
      MIXED,
      { ...MIXED, action: 'Mark' },
      { ...MIXED, action: 'Reject' },
      { ...MIXED, checks: [{ ...MIXED.checks[0], action: 'Observe' }] },
      { ...MIXED, lists: { ids: { values: ['a'] } } },
      { ...MIXED, lists: { ids: { values: ['b'] } } },
      { ...MIXED, exemptions },
      { ...MIXED, exemptions, owner: { key: 'note' } },
    ];
    expect(new Set(specs.map(digest)).size).toBe(specs.length);
  });

  test('stays what running proxies have announced, for a rule that uses nothing newer', () => {
    const fields = [{ name: 'cost', type: 'double', rule: 'cost >= 0' }];
    expect(['Mark', 'Quarantine'].map((action) => digest({ action, fields }))).toEqual([
      'vG6yCJm7-5OkDIzYbY2D34',
      'qGdbulrip7FlN47-aCOUPe',
    ]);
  });

  test('does not depend on alerts or monitors', () => {
    const monitors = [{ name: 'alive', freshness: { within: '15m' } }];
    expect(digest({ ...MIXED, alert: { above: 0.1 }, monitors })).toBe(digest(MIXED));
  });
});

describe('an exemption', () => {
  const END = Date.UTC(2030, 2, 1);
  const exempting = (exemption, spec = {}) => ({
    ...MIXED,
    exemptions: [{ owner: 'legacy', until: '2030-03-01T00:00:00Z', ...exemption }],
    ...spec,
  });
  const at = (now) => vi.useFakeTimers({ now, toFake: ['Date'] });
  const exemptChecks = ({ exempt = [] }) => exempt.map(({ check }) => check);

  test('covers only its owner and its checks', () => {
    at(END - 1);
    const validate = validatorOf(exempting({ checks: ['positive'] }));
    const verdict = validate(record({ team: 'legacy', cost: -1, note: 1 }));
    expect([reasons(verdict), exemptChecks(verdict), verdict.action]).toEqual([
      'note:type',
      ['positive'],
      'Mark',
    ]);
    for (const team of ['web', 'Legacy', undefined])
      expect(validate(record({ team, cost: -1 })).action).toBe('Reject');
  });

  test.each([
    [record({ cost: '-1' }), 'Observe'],
    [record({ cost: undefined }), 'Observe'],
    ['garbage', 'Quarantine'],
  ])('from a check keeps its action off %s too, until it ends', (value, action) => {
    const validate = validatorOf(
      exempting({ checks: ['positive'] }, { owner: { header: 'team' } }),
    );
    const actionFor = (team) => validate(value, { headers: { team } }).action;
    at(END - 1);
    expect(['legacy', 'web'].map(actionFor)).toEqual([action, 'Reject']);
    vi.setSystemTime(END);
    expect(actionFor('legacy')).toBe('Reject');
  });

  test("ends by the wall clock with no reload, whatever the record's timestamp", () => {
    const validate = validatorOf(exempting({}));
    const bad = record({ team: 'legacy', cost: -1 });
    at(END - 1);
    expect(validate(bad, { timestamp: END + 1 })).toMatchObject({
      owner: 'legacy',
      violations: [],
      action: 'Observe',
    });
    vi.setSystemTime(END);
    expect(validate(bad, { timestamp: 0 })).toMatchObject({ action: 'Reject', exempt: undefined });
  });

  test('is compared after mapping, and without case under ignoreCase', () => {
    at(END - 1);
    const owner = { key: 'team', ignoreCase: true, map: { 1001: 'Legacy', 1002: 'LEGACY' } };
    const rules = load(exempting({ owner: 'legacy ' }, { owner }));
    for (const team of ['1001', 1002, ' LEGACY']) {
      const verdict = rules.explainer('t')({ value: record({ team, cost: -1 }) });
      expect(verdict).toMatchObject({ action: 'Observe', exempt: [{ owner: 'Legacy' }] });
    }
    // The alert before an exemption's end joins its metrics on this name.
    expect(exemptionsOf(rules.rules[0].spec)).toMatchObject([{ owner: 'Legacy' }]);
  });

  test("does not excuse a violation of another team's rule", () => {
    at(END - 1);
    const verdict = validatorOf(exempting({}), MIXED)(record({ team: 'legacy', cost: -1 }));
    expect(verdict).toMatchObject({
      violations: [{ rule: 'rule1' }],
      exempt: [{ rule: 'rule0' }],
      action: 'Reject',
    });
  });

  test('covers garbage only if it has no checks or names `value`, and no field has that name', () => {
    at(END - 1);
    const actionOf = (checks, spec = {}) => {
      const rule = exempting({ checks }, { owner: { default: 'legacy' }, ...spec });
      return validatorOf(rule)('garbage').action;
    };
    expect([undefined, ['value'], ['cost']].map((checks) => actionOf(checks))).toEqual([
      'Observe',
      'Observe',
      'Reject',
    ]);
    const fields = [...MIXED.fields, { name: 'value', type: 'int' }];
    expect(actionOf(['value'], { fields })).toBe('Reject');
  });

  test('is counted apart, and not as a pass', () => {
    at(END - 1);
    const validator = load(exempting({})).forTopic('t');
    const counts = new VerdictCounts();
    for (const team of ['legacy', 'legacy', 'web'])
      counts.add(validator.validate(recordView({ value: record({ team, cost: -1 }) })));
    expect(counts.totals()).toEqual({ records: 3, invalid: 1, violations: 1 });
    expect([...counts.exempt.values()]).toMatchObject([{ owner: 'legacy', count: 2 }]);
    expect(counts.checkResults()).toMatchObject([{ check: 'positive', passed: 0, failed: 3 }]);
  });

  test.each([
    '2030-03-01',
    '2030-3-1',
    '2030/03/01',
    '2030-03-01 00:00',
    '2030-03-01 00:00:00 UTC',
    '2030-03-01T00:00:00',
    '2030-03-01t00:00:00.000z',
    '2030-03-01T01:00+01:00',
    '2030-02-28 18:30:00 -0530',
  ])('may end at %s, with no quotes', (until) => {
    const yaml = `
apiVersion: kafka-gatekeeper.io/v1alpha1
kind: GatekeeperRule
metadata: {name: r}
spec:
  topics: [t]
  exemptions:
    - owner: unknown
      until: ${until}
`;
    at(0);
    const verdict = parseRules(yaml, 'r.yaml').explainer('t')({ value: 'garbage' });
    expect(verdict.exempt).toMatchObject([{ exemptUntil: END }]);
  });

  test.each([
    [{ until: '2030-02-30' }, 'until: "2030-02-30" is not a day and time that exists'],
    [{ until: '01/03/2030' }, 'until: in "01/03/2030", either number could be the month'],
    [{ until: '30d' }, 'until: "30d" is a duration'],
    [{ until: '2030-03-01 09:00 CET' }, 'until: must be a date, or a date and time in UTC or'],
    [
      { checks: ['cost', 'curency'] },
      'checks[1]: this rule has no field or check named "curency". Did you mean "currency"?',
    ],
    [{ owner: '1001' }, 'owner: owner.map turns "1001" into "payments". Exempt that owner'],
  ])('with %j is refused at load', (exemption, message) => {
    const owner = { key: 'team', map: { 1001: 'payments' } };
    expect(() => load(exempting(exemption, { owner }))).toThrow(`spec.exemptions[0].${message}`);
  });
});
