import { expect, test } from 'vitest';
import { isUpgrade, type RunningGateway, upgradeObstacles } from '../src/plan/upgrade.ts';
import { renderProxyDeployment } from '../src/render/proxy.ts';
import { configWith, submit } from './samples.ts';

const proxiesWith = (values: object) => renderProxyDeployment(configWith(values), undefined);
const OF_FIRST_RELEASE = { ...proxiesWith({}), metadata: { name: 'gk-proxy' } };
const ANYONE = { tenancy: { observe: 'Anyone' } };
const rule = submit('a/r', {});
const sidecars = [{ metadata: { namespace: 'apps', name: 'app' } }];
const granting = (namespace: string, topics: string[], right: string) => ({
  tenancy: { grants: [{ namespace, topics, allow: [right] }] },
});

function obstacles(values: object, running: Partial<RunningGateway>): string {
  const idle = { service: undefined, inForce: [], validations: [], sidecars: [] };
  const all = { proxies: OF_FIRST_RELEASE, ...idle, ...running };
  return upgradeObstacles(configWith(values), all).join('\n');
}

test('a restart is no upgrade, and a new image or a new need for grants is one', () => {
  const config = configWith();
  expect(isUpgrade(config, proxiesWith({}))).toBe(false);
  expect(isUpgrade({ ...config, image: 'image:2' }, proxiesWith({}))).toBe(true);
  expect(isUpgrade(config, proxiesWith(ANYONE))).toBe(true);
  expect(isUpgrade(configWith(ANYONE), OF_FIRST_RELEASE)).toBe(true);
});

test.for<[object, string[], RegExp]>([
  [{}, [], /set service.sourceRanges to \[private\]/],
  [{ sourceRanges: ['private'] }, [], /^$/],
  [{ public: true }, [], /^$/],
  [{ type: 'ClusterIP' }, [], /^$/],
  [{ sourceRanges: ['203.0.113.0/24'] }, ['203.0.113.0/24'], /externalTrafficPolicy/],
  [{ sourceRanges: ['203.0.113.0/24'], externalTrafficPolicy: 'Local' }, ['203.0.113.0/24'], /^$/],
])('the service %j, after one with the ranges %j', ([service, ranges, expected]) => {
  const spec = { type: 'LoadBalancer', loadBalancerSourceRanges: ranges };
  const running = { service: { metadata: { name: 'gk' }, spec } };
  expect(obstacles({ service }, running)).toMatch(expected);
  expect(obstacles({ service }, { ...running, proxies: proxiesWith({}) })).toBe('');
});

test('a rule needs a grant unless it has been deleted, and a grant can still be withdrawn', () => {
  const running = { inForce: [rule.resource!], validations: [rule] };
  const grant = '{"namespace":"a","topics":["t"],"allow":["Observe"]} # for GatekeeperRule r';
  expect(obstacles({}, running)).toContain(grant);
  expect(obstacles({}, { ...running, proxies: proxiesWith(ANYONE) })).toContain(grant);
  expect(obstacles(ANYONE, running)).toBe('');
  expect(obstacles({}, { ...running, validations: [] })).toBe('');
  expect(obstacles({}, { ...running, proxies: proxiesWith({}) })).toBe('');
});

test('sidecars need a grant of Observe, or one that covers every rule', () => {
  const own = submit('home/r', {});
  const running = { inForce: [own.resource!], validations: [own], sidecars };
  expect(obstacles({}, { sidecars })).toContain('"topics":["apps.*"]');
  expect(obstacles(granting('apps', ['u'], 'Enforce'), running)).toContain('"topics":["t"]');
  expect(obstacles(granting('apps', ['u'], 'Observe'), running)).toBe('');
  expect(obstacles(granting('apps', ['t*'], 'Enforce'), running)).toBe('');
});

test('a broken edit does not stop an upgrade, and a broken version in force does', () => {
  const checks = [{ name: 'c', rule: '1 + nothing' }];
  const validations = [submit('a/r', { checks })];
  const broken: any = { ...rule.resource, spec: { ...rule.resource!.spec, checks } };
  expect(obstacles(ANYONE, { inForce: [rule.resource!], validations })).toBe('');
  expect(obstacles(ANYONE, { inForce: [broken], validations })).toMatch(
    /a\/r is in force.*nothing/,
  );
  expect(obstacles(ANYONE, { inForce: [broken], validations: [rule] })).toBe('');
});
