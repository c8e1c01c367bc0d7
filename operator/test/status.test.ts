import { auditPolicyStatus } from '@kafka-gatekeeper/crds';
import { expect, test } from 'vitest';
import { hasDesiredFiles, rolloutOf } from '../src/plan/proxy-state.ts';
import { type StatusInput, buildResourceStatus } from '../src/plan/status.ts';
import { live, submit } from './samples.ts';

const resource = submit('a/r', {}).resource!;
const BASE: StatusInput = {
  live: live('a/r', {}),
  outcome: { inForce: resource },
  rollout: 'Loaded',
  bootstrapServer: 'h:9092',
  addressPending: false,
  now: '2026-01-01T00:00:00Z',
};
const ready = { ...BASE.live, status: buildResourceStatus(BASE) };
const edited = { ...ready, metadata: { ...ready.metadata, generation: 2 } };
const refusal = { reason: 'InvalidSpec', message: 'Wrong.' } as const;
const COMPACTED = { name: 'r', reason: 'CompactedTopic', message: 'Topic t is compacted.' };
const SUMMARY = {
  partitions: 1,
  consumerGroups: 0,
  openFindings: 0,
  stalledGroups: 0,
  unverifiableRanges: 0,
};

test.for<[string, Partial<StatusInput>, string, string]>([
  ['every proxy has it', {}, 'Ready', 'InForce'],
  ['no proxy is ready', { rollout: 'NoProxy', live: ready }, 'Reconciling', 'NoReadyProxy'],
  [
    'a list file has gone bad',
    { listFailure: 'Empty.', live: ready },
    'Stalled',
    'ListUnavailable',
  ],
  ['a proxy lacks it', { rollout: 'Lacking', live: ready }, 'Reconciling', 'Propagating'],
  [
    'a proxy is silent on a new generation',
    { rollout: 'Unconfirmed', live: edited },
    'Reconciling',
    'Propagating',
  ],
  [
    'a proxy is silent on a generation that was ready',
    { rollout: 'Unconfirmed', live: ready },
    'Ready',
    'InForce',
  ],
  [
    'it is refused',
    { outcome: { inForce: resource, refusal }, live: edited },
    'Stalled',
    'InvalidSpec',
  ],
  [
    'the auditor lacks a new policy',
    { audit: { summary: undefined } },
    'Reconciling',
    'WaitingForAuditor',
  ],
  [
    'the auditor keeps an earlier generation of a policy',
    { audit: { summary: SUMMARY, lacking: true }, live: edited },
    'Reconciling',
    'WaitingForAuditor',
  ],
  [
    'it waits for proxies of the first release to go',
    { outcome: { refusal: { reason: 'OlderProxies', message: 'Soon.' } } },
    'Reconciling',
    'OlderProxies',
  ],
  ['Quarantine acts as Reject', { notices: [COMPACTED] }, 'Ready', 'InForceAsReject'],
  ['a sidecar is too old for it', { olderSidecars: ['b/app'] }, 'Ready', 'InForce'],
  ['the auditor restarts', { audit: { summary: undefined }, live: ready }, 'Ready', 'InForce'],
])('when %s, exactly one condition holds', ([, changes, type, reason]) => {
  const input = { ...BASE, ...changes };
  const status = auditPolicyStatus.parse(buildResourceStatus(input));
  expect(status.conditions!.filter((c) => c.status === 'True')).toMatchObject([{ type, reason }]);
  const generations = [status, ...status.conditions!].map(
    ({ observedGeneration }) => observedGeneration,
  );
  expect(new Set(generations)).toEqual(new Set([input.live.metadata.generation]));
});

test("the message has each of the proxies' notices once, also for a last good version", () => {
  const unknown = { ...COMPACTED, message: 'Allow DescribeConfigs on u' };
  const notices = [COMPACTED, unknown, COMPACTED];
  for (const outcome of [BASE.outcome, { inForce: resource, refusal }]) {
    expect(buildResourceStatus({ ...BASE, outcome, notices }).conditions![0]!.message).toMatch(
      /[^.]\. Allow DescribeConfigs on u\. Topic t is compacted\.$/,
    );
  }
});

test('the message names the pods whose sidecars are too old, up to a limit', () => {
  const olderSidecars = Array.from({ length: 23 }, (_, i) => `b/app-${10 + i}`);
  const { message } = buildResourceStatus({ ...BASE, olderSidecars }).conditions![0]!;
  expect(message).toMatch(/: b\/app-10, .*, b\/app-29 and 3 more\./);
});

test('the passing of time changes nothing, and a transition is dated', () => {
  const later = { ...BASE, live: ready, now: '2026-02-02T00:00:00Z' };
  expect(buildResourceStatus(later)).toEqual(ready.status);
  const times = buildResourceStatus({ ...later, rollout: 'Lacking' }).conditions!.map(
    (c) => c.lastTransitionTime,
  );
  expect(times).toEqual([later.now, later.now, BASE.now]);
});

const addressing = { advertise: 'h', brokerIds: [0], advertisedPorts: 1 };
const having = (changes: object = {}, extra: object = {}) => ({
  revision: '',
  discoveredBrokerIds: [],
  ...addressing,
  resources: [{ kind: 'GatekeeperRule', ...resource.metadata, ...changes }],
  ...extra,
});

test.for<[string, any[], string]>([
  ['all have it', [having(), having()], 'Loaded'],
  ['one has an older generation', [having(), having({ generation: 0 })], 'Lacking'],
  ['one has a deleted namesake', [having({ uid: 'old' })], 'Lacking'],
  ['one has not answered', [having(), undefined], 'Unconfirmed'],
  ['one advertises an older address', [having({}, { advertise: 'old' })], 'Unconfirmed'],
  [
    'one has a broker that it may not yet advertise',
    [having({}, { advertisedPorts: 0 })],
    'Unconfirmed',
  ],
  ['there are none', [], 'NoProxy'],
])('the rollout when %s', ([, proxies, expected]) => {
  expect(rolloutOf(resource, proxies, addressing)).toBe(expected);
});

test('a proxy that still has a deleted rule is behind', () => {
  expect(hasDesiredFiles(having(), { revision: '', resources: [resource], addressing })).toBe(true);
  expect(hasDesiredFiles(having(), { revision: '', resources: [], addressing })).toBe(false);
});
