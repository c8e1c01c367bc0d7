/** What admins' requests leave in the change log. Two replicas share one audit and one journal. */
import { addAcknowledgement, type Finding } from '@kafka-gatekeeper/ledger/view';
import { createLogger } from '@kafka-gatekeeper/service';
import type { LoggedChange } from '@kafka-gatekeeper/stored/console-journal';
import { expect, test } from 'vitest';
import { logChanges } from '../server/access/change-log.ts';
import { addAuditHandlers } from '../server/audit/handlers.ts';
import { addAdminHandlers } from '../server/cluster/admin-handlers.ts';
import { Router, type RouteMiddleware } from '../server/http/router.ts';

const log = createLogger('silent');
const ACKNOWLEDGE = '/audit/findings/f1/acknowledge';

const nameCaller: RouteMiddleware = (context, next) => {
  context.set('adminName', context.req.header('name')!);
  return next();
};

function startReplicas() {
  const finding = { id: 'f1' } as Finding;
  const changes = new Map<string, LoggedChange>();
  const journal = {
    staleness: () => ({ stale: false }),
    addChange: async (change: LoggedChange) => void changes.set(change.id, change),
  };
  const noted: unknown[] = [];
  const ranges = [{ begin: 0, end: 9, verdict: 'unverifiable', acknowledged: true }];
  const audit = {
    freshness: () => ({ loaded: true }),
    partitions: () => [{ topic: 't', partition: 0, groups: [{ group: 'g', ranges }] }],
    acknowledgeUnverifiable: async (...call: unknown[]) => void noted.push(call),
    async acknowledge(_id: string, by: string, note: string) {
      addAcknowledgement(finding, { by, note, at: 1 });
      return finding;
    },
  };
  const replicas = [0, 1].map(() => {
    const router = new Router(
      (route) => [nameCaller, logChanges(route, journal as never, log)],
      log,
    );
    addAuditHandlers(router, { audit } as never);
    addAdminHandlers(router, {} as never);
    return router;
  });
  async function post(replica: number, name: string, path: string, body: object) {
    const headers = { name, 'content-type': 'application/json' };
    const init = { method: 'POST', headers, body: JSON.stringify(body) };
    return replicas[replica]!.fetch(new Request(`http://localhost/api/v1${path}`, init));
  }
  return { post, noted, changes: () => [...changes.values()] };
}

test('an admin whose note does not fit on a finding is told so', async () => {
  const { post, changes } = startReplicas();
  for (let count = 0; count < 50; count++) await post(0, 'ann', ACKNOWLEDGE, { note: `${count}` });
  const response = await post(1, 'bob', ACKNOWLEDGE, { note: 'told finance' });
  expect(response.status).toBe(409);
  const failed = changes().filter(({ error }) => error);
  expect(failed).toMatchObject([{ by: 'bob', error: expect.stringContaining('keeps 50') }]);
});

test('a note on unverifiable offsets is kept, though another admin was quicker', async () => {
  const { post, noted } = startReplicas();
  const partitions = [{ partition: 0, ranges: [{ begin: 5, end: 20 }] }];
  const body = { topic: 't', group: 'g', note: 'told finance', partitions };
  const response = await post(0, 'bob', '/audit/unverifiable/acknowledge', body);
  expect(await response.json()).toEqual({ acknowledged: [] });
  expect(noted).toMatchObject([[[{ ranges: [{ begin: 5, end: 9 }] }], 'bob', 'told finance']]);
});

test('one acknowledgement that reaches two replicas is one change', async () => {
  const { post, changes } = startReplicas();
  await Promise.all([0, 1].map((replica) => post(replica, 'ann', ACKNOWLEDGE, { note: 'seen' })));
  expect(changes()).toMatchObject([
    { description: 'Acknowledge the finding f1', error: undefined },
  ]);
});

test.for<[string, string, object]>([
  ['note: this must have at most 1,000 characters', ACKNOWLEDGE, { note: 'x'.repeat(1001) }],
  ['partitions: this must be a whole number', '/topics', { name: 't', partitions: 1.5 }],
  ['partitions: this must be a number', '/topics/t/partitions', { partitions: null }],
  ['name: this must have at least 1 character', '/topics', { name: '' }],
  ['there is no field "size"', '/topics', { name: 't', size: 1 }],
])('a bad request is told: %s', async ([error, path, body]) => {
  const response = await startReplicas().post(0, 'ann', path, body);
  expect([response.status, (await response.json()).error]).toEqual([400, error]);
});
