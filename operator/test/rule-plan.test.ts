import { parseRules } from '@kafka-gatekeeper/rules';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { planRules, type RulePlan } from '../src/plan/rule-plan.ts';
import {
  validateResource,
  keyOfResource,
  type ResourceValidation,
} from '../src/plan/validation.ts';
import { tenancyPolicyOf } from '../src/plan/tenancy.ts';
import { readConfigMaps, renderConfigMaps } from '../src/render/config-maps.ts';
import { bulky, configWith, live, submit } from './samples.ts';

const BROKEN = { checks: [{ name: 'c', rule: '1 + nothing' }] };
const second = { generation: 2 };

function plan(
  validations: ResourceValidation[],
  before?: RulePlan,
  tenancy: object = {},
  loaded = true,
) {
  const policy = tenancyPolicyOf(configWith({ tenancy: { observe: 'Anyone', ...tenancy } }));
  return planRules({ validations, previous: before?.shards ?? [], policy, isLoaded: () => loaded });
}
const outcome = (result: RulePlan, id: string): any => result.outcomes.get(`GatekeeperRule/${id}`);
const grant = (topics: string[], ...allow: string[]) => ({
  grants: [{ namespace: 'a', topics, allow }],
});
const render = ({ shards }: RulePlan) =>
  renderConfigMaps(configWith(), { namespace: 'home', prefix: 'gk' }, shards, {
    advertise: 'h',
    brokerIds: [0],
    advertisedPorts: 1,
  });

describe('a broken rule', () => {
  const good = plan([submit('a/r', {}), submit('b/r', {})]);

  test("keeps its last good version, while another's edit applies", () => {
    const result = plan(
      [submit('a/r', BROKEN, second), submit('b/r', { topics: ['u'] }, second)],
      good,
    );
    expect(outcome(result, 'a/r').refusal.message).toMatch(
      /spec.checks\[0\].rule: .*column 5 of `1 \+ nothing`/,
    );
    expect(outcome(result, 'a/r').inForce.metadata.generation).toBe(1);
    expect(outcome(result, 'b/r').inForce.spec.topics).toEqual(['u']);
  });

  test('does not inherit from a deleted namesake', () => {
    expect(plan([submit('a/r', BROKEN, { uid: 'other' })], good).shards.flat()).toEqual([]);
  });

  test('that the schema refuses, as under newer CRDs, names the field', () => {
    expect(submit('a/r', { action: 'Shred' }).refusal?.message).toContain('spec.action');
  });

  test('with hundreds of faults has a message that fits a condition', () => {
    const checks = Array.from({ length: 256 }, (_, i) => ({
      name: `c${i}`,
      rule: 'x'.repeat(4096),
    }));
    const { message } = submit('a/r', { checks }).refusal!;
    expect(message).toMatch(/and 251 more/);
    expect(message.length).toBeLessThan(5000);
  });
});

describe('tenancy', () => {
  const deadLetter = { topic: 'bill.invalid' };
  test.for<[string, object, object, string | undefined]>([
    ['under Anyone, anyone observes anything', { topics: ['*'] }, {}, undefined],
    ['Mark needs a grant', { action: 'Mark' }, {}, 'Enforce grant on t'],
    ['samples need a grant', { samples: {} }, grant(['t'], 'Enforce'), 'Samples grant on t'],
    [
      'a prefix covers longer prefixes',
      { topics: ['bill.a', 'bill.b*'], action: 'Reject' },
      grant(['bill.*'], 'Enforce'),
      undefined,
    ],
    [
      'a prefix does not cover a shorter one',
      { topics: ['bill*'], action: 'Reject' },
      grant(['bill.*'], 'Enforce'),
      'on bill*',
    ],
    [
      'a name does not cover a prefix',
      { topics: ['bill*'], action: 'Reject' },
      grant(['bill'], 'Enforce'),
      'on bill*',
    ],
    [
      'every topic needs the grant',
      { topics: ['t', 'u'], action: 'Reject' },
      grant(['t'], 'Enforce'),
      'on u.',
    ],
    [
      'dead letters need it on the source',
      { deadLetter },
      grant(['bill.*'], 'DeadLetter'),
      'DeadLetter grant on t',
    ],
    [
      'dead letters need it on the destination',
      { deadLetter },
      grant(['t'], 'DeadLetter'),
      'on bill.invalid',
    ],
    [
      "another namespace's grant is no help",
      { action: 'Reject' },
      { grants: [{ namespace: 'b', topics: ['*'], allow: ['Enforce'] }] },
      'Enforce',
    ],
    ['observing can be restricted', {}, { observe: 'Granted' }, 'Observe grant on t'],
    [
      'any grant includes observing',
      {},
      { observe: 'Granted', ...grant(['t'], 'Samples') },
      undefined,
    ],
  ])('%s', ([, spec, tenancy, need]) => {
    const { refusal, inForce } = outcome(plan([submit('a/r', spec)], undefined, tenancy), 'a/r');
    expect(refusal).toEqual(
      need && { reason: 'NotGranted', message: expect.stringContaining(need) },
    );
    expect(inForce === undefined).toBe(need !== undefined);
  });

  test('by default, a namespace cannot put a field of any topic into its owner label', () => {
    const validations = [submit('a/r', { topics: ['*'], owner: { key: 'email' } })];
    const policy = { ...configWith().values.tenancy, gatewayNamespace: 'home' };
    const result = planRules({ validations, previous: [], policy, isLoaded: () => true });
    expect(outcome(result, 'a/r').refusal.reason).toBe('NotGranted');
    expect(result.shards.flat()).toEqual([]);
  });

  test("the gateway's own namespace needs no grant", () => {
    const result = plan([submit('home/r', { action: 'Reject', deadLetter, samples: {} })]);
    expect(outcome(result, 'home/r').refusal).toBeUndefined();
  });

  test('restricting observation restricts audits too', () => {
    const { outcomes } = plan(
      [validateResource('AuditPolicy', live('a/p', { topics: ['t'] }))],
      undefined,
      {
        observe: 'Granted',
      },
    );
    expect(outcomes.get('AuditPolicy/a/p')?.refusal?.reason).toBe('NotGranted');
  });

  test('a withdrawn grant leaves the rule observing, and a renewed one restores it', () => {
    const rules = [submit('a/r', { action: 'Reject', deadLetter, samples: {} })];
    const all = grant(['*'], 'Enforce', 'DeadLetter', 'Samples');
    const granted = plan(rules, undefined, all);
    const withdrawn = plan(rules, granted);
    const { spec, metadata } = outcome(withdrawn, 'a/r').inForce;
    expect([spec.action, spec.deadLetter, spec.samples, metadata.generation]).toEqual([
      'Observe',
      undefined,
      undefined,
      undefined,
    ]);
    expect(plan(rules, withdrawn, all).shards).toEqual(granted.shards);
    expect(plan(rules, granted, { observe: 'Granted' }).shards.flat()).toEqual([]);
  });
});

describe('dead letters', () => {
  const tenancy = grant(['*'], 'DeadLetter');
  const copying = submit('a/r', { deadLetter: { topic: 'invalid' } });
  const established = plan([copying], undefined, tenancy);

  test('do not start going to a topic that has a rule', () => {
    const result = plan([copying, submit('b/r', { topics: ['inv*'] })], undefined, tenancy);
    expect(outcome(result, 'a/r').refusal).toEqual({
      reason: 'DeadLetterConflict',
      message: expect.stringContaining('b/r'),
    });
  });

  test('cannot be switched off by a team that only observes', () => {
    const result = plan([copying, submit('b/r', { topics: ['*'] })], established, tenancy);
    expect(outcome(result, 'a/r')).toEqual(outcome(established, 'a/r'));
  });

  test('stop when a namespace with a say puts a rule on their topic, and the checks go on', () => {
    const rules = [copying, submit('home/r', { topics: ['invalid'] })];
    const result = plan(rules, established, tenancy);
    expect(outcome(result, 'a/r').refusal.reason).toBe('DeadLetterConflict');
    expect(outcome(result, 'a/r').inForce.spec).not.toHaveProperty('deadLetter');
    expect(plan(rules, result, tenancy)).toEqual(result);
  });
});

describe('shards', () => {
  const sized = new Map(
    [8, 100, 200, 300, 480].map((kib) => [kib, submit('home/sized', bulky(kib)).resource!]),
  );
  const ofSize = (name: string, kib: number, generation: number): ResourceValidation => {
    const resource = {
      ...sized.get(kib)!,
      metadata: { namespace: 'home', name, uid: name, generation },
    };
    return { key: keyOfResource(resource), uid: name, createdAt: '', resource };
  };

  test('are the same whatever the order of the events', () => {
    const rules = [8, 300, 200, 100, 300].map((kib, i) => ofSize(`r${i}`, kib, 1));
    expect(render(plan(rules.toReversed()))).toEqual(render(plan(rules)));
  });

  test('load in the rule engine, and read back as they were written', () => {
    const result = plan([submit('a/r', { fields: [{ name: 'n', type: 'int' }] })]);
    const objects = render(result)
      .filter(({ spare }) => !spare)
      .map(({ object }) => object);
    expect(parseRules(objects[0]!.data!['shard-00.json']!, 'shard-00.json').rules).toEqual(
      result.shards[0],
    );
    const read = readConfigMaps('gk', (name) =>
      objects.find(({ metadata }) => metadata.name === name),
    );
    expect(read).toMatchObject({ shards: result.shards, addressing: { brokerIds: [0] } });
  });

  test('stay within 512 KiB, and let no rule lapse whichever of them a pod has seen', async () => {
    const edit = fc.record({
      name: fc.constantFrom('p', 'q', 'r', 's'),
      kib: fc.constantFrom(...sized.keys()),
      loaded: fc.boolean(),
    });
    let moves = 0;
    const property = fc.property(fc.array(edit, { minLength: 4, maxLength: 10 }), (edits) => {
      const rules = new Map<string, ResourceValidation>();
      let before = plan([]);
      for (const [generation, { name, kib, loaded }] of edits.entries()) {
        rules.set(name, ofSize(name, kib, generation + 1));
        const isLoaded = ({ metadata }: any) => loaded && metadata.generation <= generation;
        const policy = { ...configWith().values.tenancy, gatewayNamespace: 'home' };
        const after = planRules({
          validations: [...rules.values()],
          previous: before.shards,
          policy,
          isLoaded,
        });
        for (const key of before.outcomes.keys()) {
          const holds = (result: RulePlan, index: number) =>
            result.shards[index]!.some((r) => keyOfResource(r) === key);
          // Some shard holds the rule both before and after the edit, so a pod has the rule
          // whichever mix of old and new shards it sees.
          expect(
            before.shards.some((_, index) => holds(before, index) && holds(after, index)),
          ).toBe(true);
        }
        for (const resources of after.shards)
          expect(JSON.stringify(resources).length).toBeLessThan(511 * 1024);
        if (after.shards.flat().length > rules.size) moves += 1;
        before = after;
      }
      expect(plan([...rules.values()], before).shards.flat()).toHaveLength(rules.size);
    });
    await fc.assert(property, { seed: 7, numRuns: 25 });
    expect(moves).toBeGreaterThan(0);
  });

  test('refuse a rule that none can hold, and keep its last good version', () => {
    const result = plan([submit('a/r', bulky(600), second)], plan([submit('a/r', {})]));
    expect(outcome(result, 'a/r')).toMatchObject({
      refusal: { reason: 'OverQuota' },
      inForce: { metadata: { generation: 1 } },
    });
  });

  test('refuse the newcomer when all are full', () => {
    const result = plan(Array.from({ length: 17 }, (_, i) => ofSize(`r${i + 10}`, 480, 1)));
    const refused = [...result.outcomes].filter(([, { refusal }]) => refusal);
    expect(refused.map(([key]) => key)).toEqual(['GatekeeperRule/home/r26']);
  });

  test('give one namespace no more than its quota', () => {
    const rules = ['a/one', 'a/two', 'b/one'].map((id) => submit(id, bulky(8)));
    const { outcomes } = plan(rules, undefined, { namespaceQuotaKiB: 12 });
    expect([...outcomes.values()].map(({ refusal }) => refusal?.reason)).toEqual([
      undefined,
      'OverQuota',
      undefined,
    ]);
  });
});
