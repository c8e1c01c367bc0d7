import { gatekeeperRuleStatus } from '@kafka-gatekeeper/crds';
import { parseRules, recordView } from '@kafka-gatekeeper/rules';
import { describe, expect, test } from 'vitest';
import { planRules, type RulePlan } from '../src/plan/rule-plan.ts';
import { schemaStateOf } from '../src/plan/schema-condition.ts';
import { planSidecarRules } from '../src/plan/sidecar-rules.ts';
import { buildResourceStatus } from '../src/plan/status.ts';
import { hasRegistry } from '../src/plan/subjects.ts';
import { tenancyPolicyOf } from '../src/plan/tenancy.ts';
import { renderAuditorDeployment } from '../src/render/auditor.ts';
import { readConfigMaps, renderConfigMaps } from '../src/render/config-maps.ts';
import { renderProxyDeployment } from '../src/render/proxy.ts';
import { injectSidecar } from '../src/sidecar/inject.ts';
import { configWith, live, submit } from './samples.ts';

const schemaRegistry = {
  url: 'https://registry.kafka.svc:8081',
  basicAuthSecret: { name: 'login' },
  caSecret: { name: 'ca' },
  certificateSecret: { name: 'client' },
};
const tenancyOf = (...topics: string[]) => ({
  grants: [{ namespace: 'a', topics, allow: ['Observe'] }],
});
const policyOf = (...topics: string[]) =>
  tenancyPolicyOf(configWith({ tenancy: tenancyOf(...topics) }));

function plan(validations: any[], before?: RulePlan, more: object = {}) {
  const previous = before?.shards ?? [];
  const input = { validations, previous, policy: policyOf('t'), isLoaded: () => true };
  const result = planRules({ ...input, registry: 'Present', ...more });
  return { ...result, ...(result.outcomes.get('GatekeeperRule/a/r') as any) };
}
const withSubject = (subject = 't-value', generation = 1) =>
  submit('a/r', { schema: { subject } }, { generation });

describe("the registry's address and Secrets", () => {
  function podsOf(values: object, annotations = {}): Record<string, any> {
    const config = configWith({ ...values, tenancy: tenancyOf('t') });
    const app = { metadata: { annotations }, spec: { containers: [{ name: 'app' }] } };
    const { patch } = injectSidecar(config, 'a', app) as any;
    const patched = (path: string) =>
      patch.find((each: any) => each.path === `/spec/${path}`).value;
    return {
      proxy: renderProxyDeployment(config, undefined).spec!.template,
      auditor: renderAuditorDeployment(config).spec!.template,
      sidecar: { spec: { initContainers: patched('initContainers'), volumes: patched('volumes') } },
    };
  }

  /** The registry's flags, each with the Secret and key that its file comes from. */
  function flagsOf({ spec }: any) {
    const sources = spec.volumes.flatMap(({ projected }: any) => projected.sources);
    const files = sources.flatMap(({ secret }: any) =>
      (secret?.items ?? []).map(({ key, path }: any) => [
        `/etc/kafka-gatekeeper/secrets/${path}`,
        `${secret.name}/${key}`,
      ]),
    );
    const flags = (spec.initContainers ?? spec.containers)[0].args
      .filter((arg: string) => arg.startsWith('--schema-registry'))
      .map((arg: string) => arg.split('='));
    return Object.fromEntries(
      flags.map(([name, value]: any) => [name, new Map(files).get(value) ?? value]),
    );
  }

  test.for(['proxy', 'auditor', 'sidecar'])('reach the %s as mounted files', (name) => {
    const pod = podsOf({ schemaRegistry })[name];
    expect(flagsOf(pod)).toEqual({
      '--schema-registry': schemaRegistry.url,
      '--schema-registry-username-file': 'login/username',
      '--schema-registry-password-file': 'login/password',
      '--schema-registry-ca-file': 'ca/ca.crt',
      '--schema-registry-cert-file': 'client/tls.crt',
      '--schema-registry-key-file': 'client/tls.key',
    });
    expect([hasRegistry(pod), hasRegistry(podsOf({})[name])]).toEqual([true, false]);
  });

  test("give way to the Secrets that a pod's annotations name", () => {
    const annotations = {
      'kafka-gatekeeper.io/registry-secret': 'mine',
      'kafka-gatekeeper.io/registry-ca-secret': 'my-ca',
      'kafka-gatekeeper.io/registry-certificate-secret': '',
    };
    expect(Object.values(flagsOf(podsOf({ schemaRegistry }, annotations).sidecar))).toEqual([
      schemaRegistry.url,
      'mine/username',
      'mine/password',
      'my-ca/ca.crt',
    ]);
    const withToken = { url: 'https://r', tokenSecret: { name: 'token' } };
    const { sidecar } = podsOf({ schemaRegistry: withToken }, annotations);
    expect(flagsOf(sidecar)['--schema-registry-token-file']).toBe('mine/token');
  });

  test('change no pod while there is no address', () => {
    const annotations = { 'kafka-gatekeeper.io/registry-secret': 'mine' };
    expect(podsOf({}, annotations)).toEqual(podsOf({ schemaRegistry: undefined }));
  });

  test("are not taken from the flags of a sidecar's application", () => {
    const { sidecar } = podsOf({});
    sidecar.spec.containers = [{ name: 'app', args: ['--schema-registry=http://r'] }];
    expect(hasRegistry(sidecar)).toBe(false);
  });
});

describe('a rule with a subject', () => {
  const plain = plan([submit('a/r', {})]);

  test.for(['schema', 'key'])('in %s is refused on a gateway with no registry', (part) => {
    const edited = submit('a/r', { [part]: { subject: 't-value' } }, { generation: 2 });
    const { refusal, inForce } = plan([edited], plain, { registry: 'Absent' });
    expect(refusal.reason).toBe('NoSchemaRegistry');
    expect(refusal.message).toMatch(new RegExp(`^spec.${part}.subject .* schemaRegistry.url`));
    expect(inForce.metadata.generation).toBe(1);
  });

  test('leaves the ConfigMaps with the registry, or no proxy could start', () => {
    const { shards } = plan([withSubject()], plan([withSubject()]), { registry: 'Absent' });
    expect(shards.flat()).toEqual([]);
  });

  test.for([{ registry: 'RollingOut' }, { hasOlderPods: true }])('waits while %j', (state) => {
    const { refusal, inForce } = plan([withSubject('t-value', 2)], plain, state);
    expect([refusal.reason, inForce.metadata.generation]).toEqual(['OlderProxies', 1]);
  });

  test('is kept from a namespace while a sidecar there lacks the registry', () => {
    const other = submit('a/other', { when: 'true' });
    const { shards } = plan([withSubject('t-value', 2), other]);
    const copy = (olderCopy: any) => {
      const input = { namespace: 'a', policy: policyOf('t'), shards, olderCopy };
      const { resources, heldBack } = planSidecarRules({ ...input, onlyLacksRegistry: true });
      return [
        resources.map(({ metadata }) => `${metadata.name}@${metadata.generation}`),
        [...heldBack],
      ];
    };
    expect(copy(plain.shards)).toEqual([['other@1', 'r@1'], ['GatekeeperRule/a/r']]);
    expect(copy(shards)).toEqual([['other@1'], ['GatekeeperRule/a/r']]);
    expect(copy(undefined)).toEqual([['other@1', 'r@2'], []]);
  });

  test.for<[string, boolean]>([
    ['t-value', false],
    ['t-key', false],
    ['com.a.Cost', false],
    ['payroll-value', true],
    ['t-payroll-value', true],
    ['com.b.Salary', true],
    ['*', true],
  ])('%s is in force, and its schema is hidden: %s', async ([subject, isHidden]) => {
    const { shards, refusal } = plan([withSubject(subject)], undefined, {
      policy: policyOf('t', 'com.a.*'),
    });
    const asked: string[] = [];
    const rules = parseRules(render(shards)[0]!.object.data!['shard-00.json']!, 'shard-00.json');
    await rules.schemaProblems(rules.rules[0]!, { latest: async (it) => void asked.push(it) });
    expect([refusal, asked]).toEqual([undefined, isHidden ? [] : [subject]]);
  });

  test('follows the grants in its last good version too', () => {
    const wide = { policy: policyOf('*') };
    const broken = [submit('a/r', { when: '1 +' }, { generation: 2 })];
    const withdrawn = plan(broken, plan([withSubject('payroll-value')], undefined, wide));
    expect(schemaStateOf(withdrawn.inForce, [])).toMatchObject({ reason: 'NotGranted' });
    expect(schemaStateOf(plan(broken, withdrawn, wide).inForce, [])).toBe('Pending');
  });
});

function render(shards: any) {
  const location = { namespace: 'home', prefix: 'gk' };
  return renderConfigMaps(configWith(), location, shards, { brokerIds: [] } as any);
}

describe('a schema in a rule', () => {
  const jsonSchema = {
    $defs: { nothing: { const: null } },
    properties: { z: { $ref: '#/$defs/nothing' }, a: { default: null, 'x-vendor': [null, {}] } },
  };

  test('reaches the proxies whole, and a new leader writes the same ConfigMaps', () => {
    const rendered = render(plan([submit('a/r', { schema: { jsonSchema } })]).shards);
    const text = rendered[0]!.object.data!['shard-00.json']!;
    expect(text).toContain(JSON.stringify(jsonSchema));
    const validator = parseRules(text, 'shard-00.json').forTopic('t')!;
    const { violations } = validator.validate(recordView({ value: '{"z":1}' }));
    expect(violations).toMatchObject([{ reason: 'schema' }]);
    const find = (name: string) =>
      rendered.find(({ object }) => object.metadata.name === name)?.object;
    expect(render(readConfigMaps('gk', find as any).shards)).toEqual(rendered);
  });

  test("counts towards its namespace's quota, and waits for proxies of the first release", () => {
    const large = submit('a/r', { schema: { jsonSchema: { description: 'x'.repeat(100_000) } } });
    const policy = { ...policyOf('t'), namespaceQuotaKiB: 64 };
    expect(plan([large]).refusal).toBeUndefined();
    expect(plan([large], undefined, { policy }).refusal.reason).toBe('OverQuota');
    expect(plan([large], undefined, { hasOlderPods: true }).refusal.reason).toBe('OlderProxies');
  });

  test.for<[object, object, RegExp | undefined]>([
    [
      { properties: { a: { const: null } } },
      { properties: { a: {} } },
      /properties.a.const: kubectl/,
    ],
    [{ anyOf: [{ type: null }] }, { anyOf: [{}] }, /anyOf.*type: kubectl apply has dropped/],
    [{ const: null }, { const: null }, undefined],
    [{ default: null, examples: [{ type: null }] }, { examples: [{}] }, undefined],
  ])('is refused if kubectl dropped a null that matters: %j', ([written, stored, message]) => {
    const lastApplied = JSON.stringify({ spec: { schema: { jsonSchema: written } } });
    const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': lastApplied };
    const { refusal } = submit('a/r', { schema: { jsonSchema: stored } }, { annotations });
    expect(refusal?.message ?? '').toMatch(message ?? /^$/);
  });

  const nested = (levels: number) =>
    JSON.parse(`${'{"not":'.repeat(levels)}{}${'}'.repeat(levels)}`);
  test.for<[string, object, RegExp]>([
    ['is not Avro', { avro: '{"type":"recrod"}' }, /^spec.schema.avro: cannot be used/],
    ['nests without end', { avro: '['.repeat(100_000) }, /^spec.schema.avro: cannot be used/],
    ['is not Protobuf', { protobuf: { source: 'message {' } }, /protobuf.source: cannot be used/],
    ['refers to a URL', { jsonSchema: { $ref: 'https://example.com/a' } }, /jsonSchema: cannot be/],
    ['is 9,000 levels deep', { jsonSchema: nested(9000) }, /jsonSchema: must nest at most 128/],
    ['is huge', { jsonSchema: { title: 'x'.repeat(1e6) } }, /jsonSchema: must be at most 131072/],
  ])('is refused if it %s', ([, schema, message]) => {
    const { refusal } = submit('a/r', { schema });
    expect(refusal).toEqual({ reason: 'InvalidSpec', message: expect.stringMatching(message) });
  });
});

describe('the condition SchemaMismatch', () => {
  const inForce = submit('a/r', {}).resource!;
  const proxy = (report?: object, generation = 1): any => ({
    resources: [{ ...inForce.metadata, generation }],
    schemaReports: [
      { namespace: 'b', name: 'r', state: 'Mismatch', count: 1, problems: ["another team's"] },
      ...(report ? [{ namespace: 'a', name: 'r', ...report }] : []),
    ],
  });
  const mismatch = { state: 'Mismatch', count: 3, problems: ['spec.root: one', 'spec.when: two'] };
  const [pending, unavailable] = [{ state: 'Pending' }, { state: 'RegistryUnavailable' }];

  function statusOf(proxies: any[], status?: any) {
    return buildResourceStatus({
      live: { ...live('a/r', {}), status },
      outcome: { inForce },
      rollout: 'Loaded',
      schemaState: schemaStateOf(inForce, proxies),
      bootstrapServer: 'h:9092',
      addressPending: false,
      now: status ? '2026-01-02T00:00:00Z' : '2026-01-01T00:00:00Z',
    });
  }
  const warned = statusOf([proxy(), proxy(mismatch)]);

  test('gives the problems that any proxy has found, and the rule stays Ready', () => {
    expect(gatekeeperRuleStatus.parse(warned).conditions).toMatchObject([
      { type: 'Ready', status: 'True', message: expect.stringContaining('SchemaMismatch') },
      {},
      { type: 'Stalled', status: 'False' },
      {
        type: 'SchemaMismatch',
        status: 'True',
        message: 'spec.root: one; spec.when: two; and 1 more.',
      },
    ]);
  });

  test('stays as it is while restarted proxies compare the rule again', () => {
    expect(statusOf([proxy(pending), undefined], warned)).toEqual(warned);
    expect(statusOf([proxy(mismatch)], warned)).toEqual(warned);
  });

  test('goes once the rule fits, and is not taken from a proxy with another version', () => {
    expect(statusOf([proxy(), proxy(pending), proxy(mismatch, 0)], warned).conditions).toHaveLength(
      3,
    );
  });

  test('is unknown while no proxy gets an answer from the registry', () => {
    expect(statusOf([proxy(unavailable), proxy(pending)]).conditions![3]).toMatchObject({
      status: 'Unknown',
      reason: 'RegistryUnavailable',
    });
  });
});
