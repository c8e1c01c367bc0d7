import { json } from 'node:stream/consumers';
import { gatekeeperRule, gatekeeperRuleSpec, type Resource } from '@kafka-gatekeeper/crds';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { SidecarConfigMaps } from '../src/control/sidecar-config-maps.ts';
import { OperatorMetrics } from '../src/metrics.ts';
import {
  convertForFirstRelease,
  forFirstRelease,
  isOfFirstRelease,
} from '../src/plan/first-release.ts';
import { planRules } from '../src/plan/rule-plan.ts';
import { planSidecarRules } from '../src/plan/sidecar-rules.ts';
import { validateResource, keyOfResource } from '../src/plan/validation.ts';
import { tenancyPolicyOf } from '../src/plan/tenancy.ts';
import { renderAuditorDeployment } from '../src/render/auditor.ts';
import { renderProxyDeployment } from '../src/render/proxy.ts';
import { injectSidecar } from '../src/sidecar/inject.ts';
import { serve } from './faulty-server.ts';
import { configWith, live, silent, submit } from './samples.ts';

const KEY = 'GatekeeperRule/home/r';
const first = submit('home/r', { action: 'Reject' }).resource!;
/** The next generation, as an operator with a larger schema would accept it. */
const newer = (spec: object, of = first) =>
  ({ ...of, metadata: { ...of.metadata, generation: 2 }, spec: { ...of.spec, ...spec } }) as any;
const tenancyOf = (topics: string[]) => ({
  grants: [{ namespace: 'apps', topics, allow: ['Observe'] }],
});

function copy(resources: Resource[], tenancy: object, older?: Resource[], namespace = 'apps') {
  const policy = tenancyPolicyOf(configWith({ tenancy }));
  return planSidecarRules({ namespace, policy, shards: [resources], olderCopy: older && [older] });
}

describe('a sidecar gets', () => {
  const patterns = [['*'], ['bill*'], ['bill.a', 'pay.a'], ['bill.b*'], ['pay*']];
  const rules = patterns.map((topics, i) => submit(`home/r${i}`, { topics }).resource!);
  const topicsFor = (tenancy: object, namespace?: string) =>
    copy(rules, tenancy, undefined, namespace).resources.map(({ spec }) => spec.topics);

  test("the rules of the granted topics, without the other topics' names", () => {
    expect(topicsFor(tenancyOf(['bill.*']))).toEqual([['*'], ['bill*'], ['bill.a'], ['bill.b*']]);
    expect(topicsFor(tenancyOf(['pay.b']))).toEqual([['*'], ['pay*']]);
  });

  test("nothing with another namespace's grant", () => {
    expect(topicsFor(tenancyOf(['*']), 'other')).toEqual([]);
  });

  test("everything in the gateway's namespace, or where anyone may observe", () => {
    expect([topicsFor({}, 'home'), topicsFor({ observe: 'Anyone' })]).toEqual([patterns, patterns]);
  });
});

describe('the first release', () => {
  test('can read every field that it had', () => {
    const rule = submit('home/r', {
      owner: { key: 'team', default: 'x' },
      action: 'Quarantine',
      deadLetter: { topic: 'bad' },
      samples: {},
      fields: [{ name: 's', type: 'string', rule: 's in (["new(x)"])', message: 'm' }],
      checks: [
        { name: 'c', rule: `cel.bind(n, size(s), math.abs(n) > 0 && s.matches(r'a(\\d)'))` },
      ],
    }).resource!;
    const policy = validateResource(
      'AuditPolicy',
      live('home/p', { topics: ['t'], owner: 'o' }),
    ).resource!;
    expect(forFirstRelease(rule)).toMatchObject({ spec: { deadLetter: { topic: 'bad' } } });
    expect(forFirstRelease(policy)).toMatchObject({ spec: { owner: 'o' } });
  });

  const later = gatekeeperRule.extend({
    spec: gatekeeperRuleSpec.extend({
      action: z.enum(['Reject', 'Shred']),
      format: z.string().default('Json'),
      topics: z.array(z.string()),
      checks: z.array(
        z.object({ name: z.string(), rule: z.string(), strict: z.boolean().default(false) }),
      ),
    }),
  });
  const check = { name: 'c', rule: 'true' };
  const converted = (spec: object) =>
    convertForFirstRelease(later.parse(newer(spec)) as Resource, later);

  test('is not shown newer fields that have their defaults', () => {
    expect(converted({ checks: [check] })).toEqual(newer({ checks: [check] }));
  });

  test.for<[string, object]>([
    ['field', { format: 'Avro' }],
    ['field in a list', { checks: [{ ...check, strict: true }] }],
    ['enum value', { action: 'Shred' }],
    ['limit', { topics: Array.from({ length: 257 }, (_, i) => `t${i}`) }],
    ['function', { checks: [{ name: 'c', rule: 'self.ids.distinct() == self.ids' }] }],
  ])('cannot read a newer %s', ([, spec]) => {
    expect(converted(spec)).toBeUndefined();
  });

  const field = (more: object) => ({ fields: [{ name: 'a', type: 'int', ...more }] });
  const parsed = (spec: object) => {
    const { resource, refusal } = submit('home/r', spec);
    expect(refusal).toBeUndefined();
    return resource!;
  };

  test.for<[string, object]>([
    ['it', field({ rule: 'it > 0' })],
    ['a list', { ...field({ rule: 'a in lists.l' }), lists: { l: { values: ['1'] } } }],
    ["a list's items", field({ name: 'a[].b' })],
    ['a decimal', field({ type: 'decimal' })],
    ['a nullable field', field({ nullable: true })],
    ["a check's action", field({ action: 'Mark' })],
    ['a root', { root: 'after' }],
    ['a condition', { when: 'has(self.a)' }],
    ['a map of owners', { owner: { key: 'a', map: { 1: 'web' } } }],
    ['an exemption', { exemptions: [{ owner: 'web', until: '2030-01-01T00:00:00Z' }] }],
    ['a threshold', { alert: { above: 0.5 } }],
  ])('is not given a rule with %s', ([, spec]) => {
    expect(forFirstRelease(parsed(spec))).toBeUndefined();
  });

  test.for<[string, object]>([
    ['a field named it', field({ name: 'it', rule: 'it > 0' })],
    ['a field named lists', field({ name: 'lists', type: 'map', rule: '"x" in lists.l' })],
    ['a loop over it', field({ type: 'list', rule: 'a.all(it, it > 0)' })],
  ])('is still given a rule with %s', ([, spec]) => {
    expect(forFirstRelease(parsed(spec))).toBeDefined();
  });

  test('is told from this one by its pods', () => {
    const config = configWith();
    const { patch }: any = injectSidecar(config, 'home', { spec: { containers: [] } });
    const annotations = patch.find(({ path }: any) => path === '/metadata/annotations').value;
    const pods: any[] = [
      { metadata: {} },
      { metadata: { annotations } },
      renderProxyDeployment(config, undefined).spec!.template,
      renderAuditorDeployment(config).spec!.template,
    ];
    expect(pods.map(isOfFirstRelease)).toEqual([true, false, false, false]);
  });

  test("keeps a newer rule from the gateway's files until its proxies are gone", () => {
    const validation = { ...submit('home/r', {}), resource: newer({ format: 'Avro' }) } as any;
    const outcome = (hasOlderPods: boolean) =>
      planRules({
        validations: [validation],
        previous: [[first]],
        policy: tenancyPolicyOf(configWith()),
        isLoaded: () => true,
        hasOlderPods,
      }).outcomes.get(KEY);
    expect(outcome(true)).toMatchObject({ inForce: first, refusal: { reason: 'OlderProxies' } });
    expect(outcome(false)).toEqual({ inForce: validation.resource });
  });
});

describe('a namespace with a sidecar of the first release', () => {
  const all = tenancyOf(['*']);
  const tooNew = newer({ format: 'Avro' });

  test("keeps the version that it has of a newer rule, and gets the other rules' changes", () => {
    const other = submit('home/other', {}).resource!;
    const edited = newer({ action: 'Mark' }, other);
    const { resources, heldBack } = copy([tooNew, edited], all, [first, other]);
    expect([resources, [...heldBack]]).toEqual([[first, edited], [keyOfResource(first)]]);
  });

  test('gets a policy without the fields that only the auditor reads', () => {
    const known = { topics: ['t'], consumerGroups: ['warehouse'] };
    const policyWith = (spec: object) =>
      validateResource('AuditPolicy', live('home/p', spec)).resource!;
    const policy = policyWith({
      ...known,
      ignoreGroups: ['mirror-*'],
      fetchedBy: [{ group: 'spark', clients: ['executor-*'] }],
      maxUnverifiablePercent: 0.5,
    });
    const { resources, heldBack } = copy([policy], all, []);
    expect([...heldBack]).toEqual([]);
    expect(forFirstRelease(resources[0]!)!.spec).toEqual({
      ...known,
      gateway: 'default',
      reportEvery: { offsets: 10_000, interval: '5s' },
      deadline: '5m',
      brokerTier: 'OnDemand',
    });
    expect(copy([policy], all).resources).toEqual([policy]);
  });

  test('gets a rule without its monitors', () => {
    const monitored = submit('home/r', { monitors: [{ name: 'm', freshness: { within: '5m' } }] });
    expect(copy([monitored.resource!], all, []).resources).toEqual([submit('home/r', {}).resource]);
  });

  test('does not keep a deleted namesake, or a topic whose grant is withdrawn', () => {
    const namesake = { ...first, metadata: { ...first.metadata, uid: 'earlier' } };
    expect(copy([tooNew], all, [namesake]).resources).toEqual([]);
    const moved = newer({ format: 'Avro', topics: ['u'] });
    expect(copy([moved], tenancyOf(['u']), [first]).resources).toEqual([]);
  });

  test('gets the newer rule when that pod has gone, and until then the pod is named', async () => {
    const stored = new Map<string, any>();
    const { api, signal } = await serve(async (request, response) => {
      const path = request.url!.split('?')[0]!;
      if (request.method === 'PATCH') stored.set(path, await json(request));
      const found = path.includes('webhook') ? { metadata: { name: 'w' } } : stored.get(path);
      response.writeHead(found ? 200 : 404).end(JSON.stringify(found ?? {}));
    });
    const pod = (name: string, annotations = {}) => ({
      metadata: { namespace: 'apps', name, annotations },
    });
    const current = pod('new', { 'kafka-gatekeeper.io/keeps-last-good-rules': 'true' });
    const state = { inForce: first, pods: [pod('old'), current] };
    const addressing = { advertise: 'h', brokerIds: [0], advertisedPorts: 1 };
    const metrics = new OperatorMetrics('');
    const sidecarConfigMaps = new SidecarConfigMaps(
      { api, signal, metrics, log: silent, config: configWith({ tenancy: all }) },
      {
        plan: () => ({ shards: [[state.inForce]], addressing }) as any,
        pods: () => state.pods,
        onWritten: () => {},
        onHeldBack: () => {},
      },
    );
    const seen = () => {
      const [shard] = stored.values();
      const [rule] = JSON.parse(shard.data['shard-00.json']).resources;
      return [rule.metadata.generation, sidecarConfigMaps.podsHoldingBack(KEY)];
    };
    const after = (change: object) => {
      Object.assign(state, change);
      sidecarConfigMaps.refresh();
      return expect.poll(seen);
    };
    await after({}).toEqual([1, []]);
    await after({ inForce: tooNew }).toEqual([1, ['apps/old']]);
    await after({ pods: [current] }).toEqual([2, []]);
  });
});
