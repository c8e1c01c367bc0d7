import { describe, expect, test } from 'vitest';
import { ListConfigMaps } from '../src/control/list-config-maps.ts';
import { OperatorMetrics } from '../src/metrics.ts';
import { hasLoaded } from '../src/plan/proxy-state.ts';
import { planRules } from '../src/plan/rule-plan.ts';
import { tenancyPolicyOf } from '../src/plan/tenancy.ts';
import { renderAuditorDeployment } from '../src/render/auditor.ts';
import { readConfigMaps, renderConfigMaps } from '../src/render/config-maps.ts';
import { renderProxyDeployment } from '../src/render/proxy.ts';
import { injectSidecar } from '../src/sidecar/inject.ts';
import { serve } from './faulty-server.ts';
import { bulky, configWith, silent, submit } from './samples.ts';

const KEY = 'GatekeeperRule/home/r';
const IN_CONFIG_MAP = { configMap: { name: 'shared', key: 'ids' } };
const ruleWith = (ids: object) => submit('home/r', { lists: { ids } });
const many = (count: number) => Array.from({ length: count }, (_, i) => String(1e11 + i));

function plan(validations, contents, previous = [], mounted = []) {
  const { shards, outcomes } = planRules({
    validations,
    previous,
    policy: tenancyPolicyOf(configWith()),
    isLoaded: () => false,
    lists: { mounted, fromConfigMap: () => contents },
  });
  return { shards, ...outcomes.get(KEY) } as any;
}

describe('a list in a ConfigMap', () => {
  const rule = ruleWith(IN_CONFIG_MAP);
  const first = plan([rule], ['a1']);

  test('is rendered beside its rule, and a new leader reads it back as the same version', () => {
    const location = { namespace: 'home', prefix: 'gk' };
    const rendered = renderConfigMaps(configWith(), location, first.shards, {
      brokerIds: [],
    } as any);
    const find = (name) => rendered.find(({ object }) => object.metadata.name === name)?.object;
    expect(first.inForce).toMatchObject({
      spec: rule.resource!.spec,
      listEntries: { ids: ['a1'] },
    });
    expect(plan([rule], ['a1'], readConfigMaps('gk', find).shards).inForce).toEqual(first.inForce);
  });

  test('makes a new version when it changes, which a proxy with the old one lacks', () => {
    const status = { resources: [first.inForce.metadata] };
    const edited = plan([rule], ['a1', 'b2'], first.shards).inForce;
    expect([hasLoaded(status, first.inForce), hasLoaded(status, edited)]).toEqual([true, false]);
  });

  test('is in force in its new shard once it has outgrown the old one', () => {
    const all = [submit('home/a', bulky(300)), rule];
    const grown = plan(all, many(20_000), plan(all, ['a1']).shards);
    const editions = grown.shards.flat().map(({ metadata }) => metadata.listEdition);
    expect([editions, grown.inForce.listEntries.ids.length]).toEqual([[undefined, 1, 2], 20_000]);
  });

  test('keeps its last good entries while it cannot be read', () => {
    expect(plan([rule], 'it is gone', first.shards)).toMatchObject({
      inForce: first.inForce,
      refusal: { reason: 'ListUnavailable', message: 'spec.lists.ids: it is gone.' },
    });
  });
});

test('values that are too many for a shard are refused by name, with the way to mount them', () => {
  expect(plan([ruleWith({ values: many(40_000) })], []).refusal.message).toMatch(
    /Its largest list is spec\.lists\.ids\. Mount it with the chart's lists\.volumes/,
  );
});

describe('a list in a file', () => {
  test.each(['/etc/passwd', '../secrets/token', 'a/../../b'])('may not be at %s', (file) => {
    expect(ruleWith({ file }).refusal!.message).toContain('spec.lists.ids.file: on Kubernetes');
  });

  test("needs a volume for the rule's namespace", () => {
    const rule = ruleWith({ file: 'ids.txt' });
    expect(plan([rule], [], [], ['other']).refusal.message).toContain('lists.volumes.home');
    expect(plan([rule], [], [], ['home']).refusal).toBeUndefined();
  });

  const claim = { persistentVolumeClaim: { claimName: 'lists' } };
  const config = configWith({ lists: { volumes: { finops: claim } } });
  const mountOf = (name, namespace) => {
    return { name, mountPath: `/etc/kafka-gatekeeper/lists/${namespace}`, readOnly: true };
  };

  test('is mounted in the proxies and the auditor', () => {
    for (const { spec } of [renderProxyDeployment(config, 1), renderAuditorDeployment(config)]) {
      const { volumes, containers } = spec!.template.spec!;
      const { name } = volumes!.find((volume) => volume.persistentVolumeClaim)!;
      expect(containers[0]!.volumeMounts).toContainEqual(mountOf(name, 'finops'));
    }
  });

  test("is mounted in a sidecar from the pod's own volumes", () => {
    const inject = (value: string): any =>
      injectSidecar(config, 'home', {
        metadata: { annotations: { 'kafka-gatekeeper.io/list-volumes': value } },
        spec: { containers: [], volumes: [{ name: 'own' }, { name: 'theirs' }] },
      });
    const { patch } = inject('own, finops=theirs');
    const [sidecar] = patch.find(({ path }) => path === '/spec/initContainers').value;
    expect(sidecar.volumeMounts.slice(1)).toEqual([
      mountOf('own', 'home'),
      mountOf('theirs', 'finops'),
    ]);
    expect(JSON.stringify(patch)).not.toContain('persistentVolumeClaim');
    expect(inject('finops=typo').refusal).toContain('has "finops=typo"');
    expect(inject('own,theirs').refusal).toContain('gives namespace home two volumes');
  });
});

test("a ConfigMap's entries outlast a failing API server, and a refusal says what to do", async () => {
  const configMap = { metadata: { name: 'shared', resourceVersion: '1' }, data: { ids: 'a1' } };
  const server = { status: 200, requests: 0, paths: new Set() };
  const lists = await follow((request, response) => {
    server.requests++;
    server.paths.add(request.url);
    response.writeHead(server.status).end(JSON.stringify(configMap));
  });
  const contents = async () => {
    await lists.refresh([ruleWith(IN_CONFIG_MAP).resource!]);
    return lists.fromConfigMap('home', IN_CONFIG_MAP);
  };
  expect(await contents()).toEqual(['a1']);

  Object.assign(server, { status: 500, requests: 0 });
  await expect.poll(() => server.requests).toBeGreaterThan(1);
  expect(await contents()).toEqual(['a1']);

  server.status = 403;
  await expect.poll(contents).toContain('to the service account home:gk-operator');
  expect([...server.paths]).toEqual(['/api/v1/namespaces/home/configmaps/shared']);
});

async function follow(respond, config = configWith()) {
  const { api, signal } = await serve(respond);
  const context = { api, signal, log: silent, config, metrics: new OperatorMetrics('') };
  return new ListConfigMaps(context, () => {}, 5);
}

test("a ConfigMap's entries outlast a fetch that fails after a poll has seen a change", async () => {
  const configMap = { metadata: { name: 'shared', resourceVersion: '1' }, data: { ids: 'a1' } };
  const fetches = { status: 200, failed: 0 };
  const lists = await follow((request, response) => {
    const isPoll = request.headers.accept?.includes('PartialObjectMetadata');
    if (!isPoll && fetches.status !== 200) fetches.failed++;
    response.writeHead(isPoll ? 200 : fetches.status).end(JSON.stringify(configMap));
  });
  const contents = async () => {
    await lists.refresh([ruleWith(IN_CONFIG_MAP).resource!]);
    return lists.fromConfigMap('home', IN_CONFIG_MAP);
  };
  await contents();

  fetches.status = 500;
  configMap.metadata.resourceVersion = '2';
  configMap.data.ids = 'b2';
  await expect.poll(async () => [await contents(), fetches.failed > 0]).toEqual([['a1'], true]);
  fetches.status = 200;
  await expect.poll(contents).toEqual(['b2']);
});

test("a team's lists are read only as far as its quota goes", async () => {
  const ids = Array.from({ length: 300 }, (_, index) => `id${index}`).join('\n');
  const configMap = { metadata: { resourceVersion: '1' }, data: { ids } };
  const config = configWith();
  config.values.tenancy.namespaceQuotaKiB = 1;
  const lists = await follow((_, response) => response.end(JSON.stringify(configMap)), config);
  const [first, second] = ['first', 'second'].map((name) => ({ configMap: { name, key: 'ids' } }));
  const ofTeam = (source) => {
    const rule = ruleWith(source).resource!;
    return { ...rule, metadata: { ...rule.metadata, namespace: 'team' } };
  };

  await lists.refresh([first, second].map(ofTeam));
  expect(lists.fromConfigMap('team', first)).toHaveLength(300);
  expect(lists.fromConfigMap('team', second)).toContain('other lists fill its quota');
  await lists.refresh([ofTeam(second)]);
  expect(lists.fromConfigMap('team', second)).toHaveLength(300);
});
