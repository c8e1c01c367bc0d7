import type { Finding } from '@kafka-gatekeeper/ledger/view';
import { expect, test } from 'vitest';
import type { ProxyReport } from '../server/quality/schemas.ts';
import { auditConcerns, revisionConcerns } from '../web/overview/concerns.ts';
import { revisionDifference } from '../web/quality/revisions.ts';

test.for([4, 6, 40])('two skips come before %i newer stalls', (stalls) => {
  const finding = (verdict: string, index: number) =>
    ({ id: `${index}`, topic: 't', group: `g${index}`, verdict, begin: 0, end: 5 }) as Finding;
  const newestFirst = [...Array<string>(stalls).fill('stalled'), 'skipped', 'skipped'].map(finding);
  const [first, second, ...others] = auditConcerns(newestFirst);
  expect([first!.title, second!.title]).toEqual([
    `5 offsets skipped in t for g${stalls}`,
    `5 offsets skipped in t for g${stalls + 1}`,
  ]);
  expect(new Set(others.map(({ tone }) => tone))).toEqual(new Set(['warn']));
});

const proxy = (revision: string, more = {}) =>
  ({ host: 'edge', revision, state: 'reporting', ...more }) as ProxyReport;

test("the only proxy's older rules are the ones in force", () => {
  expect(revisionConcerns([proxy('old')], 'new')).toMatchObject([
    {
      title: '1 of 1 proxy runs other rules than the auditor has',
      detail: 'Revision old is in force on edge. The auditor has new.',
    },
  ]);
  expect(revisionDifference([proxy('old')], 'new')!.everywhere).toBe(true);
  expect(revisionDifference([proxy('old'), proxy('new')], 'new')!.everywhere).toBe(false);
});

test('a stopped proxy, and a sidecar with some of the rules, make no difference', () => {
  const proxies = [
    proxy('new'),
    proxy('old', { state: 'stopped' }),
    proxy('own', { sidecar: true, otherRules: [] }),
  ];
  expect(revisionConcerns(proxies, 'new')).toEqual([]);
});
