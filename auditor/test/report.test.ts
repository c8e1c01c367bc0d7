import { bucketOf } from '@kafka-gatekeeper/stored';
import { expect, test } from 'vitest';
import { reportCsv, reportText } from '../../packages/jobs/src/report/index.ts';
import type { Finding } from '../../packages/ledger/src/view/schemas.ts';
import { storeFindings } from '../src/days/finding-days.ts';
import { periodOf } from '../src/report/period.ts';
import { Scene, type Kind } from './report-scene.ts';
import { groupView } from './views.ts';

const MARCH_1 = { since: '2026-03-01', until: '2026-03-02' };
const nonZero = (figures: object) =>
  Object.fromEntries(Object.entries(figures).filter(([, count]) => count !== 0));

function replayed(offset: number, more: object = {}) {
  const original = { topic: 'billing', partition: 0, offset, timestamp: 0, state: 'withheld' };
  return { id: `id-${offset}`, fate: 'replayed', topicId: 'first', original, ...more } as never;
}

async function billingDay() {
  const scene = new Scene();
  scene.write('2026-03-01', 'quarantined', 5);
  for (let transaction = 0; transaction < 5; transaction++) {
    scene.write('2026-03-01', 'good', 199);
    scene.write('2026-03-01', 'aborted', 2);
    scene.write('2026-03-01', 'marker', 2);
  }
  scene.write('2026-03-01', 'copy', 3);
  scene.journal = [0, 1, 1, 2].map((offset) => replayed(offset));
  scene.journal.push(replayed(3, { fate: 'discarded' }), replayed(4, { topicId: 'deleted' }));
  for (const day of ['2026-03-01', '2026-03-02'])
    await scene.update(day, [groupView('w', '0-1023 complete')]);
  return scene;
}

test('finds the records that were produced, 13 months after they have expired', async () => {
  const scene = await billingDay();
  scene.logStart = 1023;
  const report = await scene.report('2027-04-01', MARCH_1);
  expect(report).toMatchObject({ final: true, accountedFor: true, gaps: [] });
  expect(report.topics).toMatchObject([
    { produced: 1000, quarantined: 5, replayed: 3, discarded: 1, nonRecords: 20, uncounted: 0 },
  ]);
  expect(reportText(report)).toContain(
    '1000 produced + 3 replayed copies = 998 complete + 5 quarantined',
  );
  expect(reportText(report)).toMatch(/Still in quarantine, and with no consumer: 1\.$/);
});

test('says that it does not know what was replayed if the journal is denied', async () => {
  const scene = await billingDay();
  scene.journal = new Error('TOPIC_AUTHORIZATION_FAILED');
  const report = await scene.report('2026-03-01', MARCH_1);
  expect(report).toMatchObject({ final: false, accountedFor: false });
  expect(report.topics).toMatchObject([{ produced: 1000, replayed: null }]);
  expect(reportText(report)).toContain('TOPIC_AUTHORIZATION_FAILED');
});

test.for(Array.from({ length: 20 }, (_, seed) => seed + 1))(
  'agrees with a count of each record, while verdicts change and the log expires (seed %i)',
  async (seed) => {
    let state = seed * 7919;
    const below = (limit: number) => (state = (state * 48271) % 2147483647) % limit;
    const kinds: Kind[] = ['good', 'good', 'good', 'quarantined', 'copy', 'aborted', 'marker'];
    const verdicts = ['complete', 'complete', 'skipped', 'unverifiable', 'lost'];
    const scene = new Scene();
    const judged: Record<string, string[]> = { a: [], b: [] };
    const days = ['2026-03-01', '2026-03-02', '2026-03-03'];

    for (const day of days.flatMap((each) => [each, each, each])) {
      for (let left = 1 + below(30); left > 0; left--) scene.write(day, kinds[below(7)]!);
      const groups = Object.entries(judged).map(([name, known]) => {
        const verdict = verdicts[below(5)]!;
        known.push(...Array(below(scene.log.length - known.length + 1)).fill(verdict));
        const all = scene.log.map((_, offset) => known[offset] ?? 'pending');
        const begins = [...all.keys()].filter((offset) => all[offset] !== all[offset - 1]);
        const text = begins.map(
          (at, index) => `${at}-${begins[index + 1] ?? all.length} ${all[at]}`,
        );
        return groupView(name, text.join(', '));
      });
      await scene.update(day, groups, 1 + below(100));
      await scene.update(day, groups);
      scene.logStart = Math.min(judged.a!.length, judged.b!.length);
    }

    for (const since of days) {
      const [topic] = (await scene.report('2026-03-03', { since })).topics;
      for (const { group, records } of topic!.groups) {
        const expected: Record<string, number> = {};
        scene.log.forEach(({ kind, day }, offset) => {
          if (day < since || kind === 'aborted' || kind === 'marker') return;
          const outcome = kind === 'quarantined' ? kind : (judged[group]![offset] ?? 'pending');
          expected[outcome] = (expected[outcome] ?? 0) + 1;
        });
        expect(nonZero(records)).toEqual(expected);
      }
      const produced = scene.log.filter(({ kind, day }) => day >= since && /good|quar/.test(kind));
      expect([topic!.produced, topic!.groups.length]).toEqual([produced.length, 2]);
    }
  },
);

test('calls no record complete that expired before it was counted', async () => {
  const scene = new Scene();
  scene.write('2026-03-01', 'good', 30);
  scene.logStart = 20;
  await scene.update('2026-03-01', [
    groupView('w', '0-10 complete, 10-20 skipped, 20-30 complete'),
  ]);
  const { topics, accountedFor } = await scene.report('2026-03-01', MARCH_1);
  expect([topics[0]!.uncounted, accountedFor]).toEqual([20, false]);
  expect(nonZero(topics[0]!.groups[0]!.records)).toEqual({
    complete: 10,
    skipped: 10,
    noEvidence: 10,
  });
});

test("leaves earlier records out of a first day, and sets apart those before a group's start", async () => {
  const scene = new Scene();
  scene.write('2026-01-15', 'good', 100);
  scene.write('2026-03-01', 'good', 10);
  await scene.update('2026-03-01', [groupView('w', '104-110 complete')]);
  const { topics, notes } = await scene.report('2026-03-01', MARCH_1);
  expect(topics[0]!.produced).toBe(10);
  expect(nonZero(topics[0]!.groups[0]!.records)).toEqual({ complete: 6, beforeStart: 4 });
  expect(notes.join()).toContain('before its first day in the history are left out (100)');
});

test('names each part of the period that has no evidence', async () => {
  const scene = new Scene();
  await scene.store.write('2026-02-28', 0, { partitions: [] });
  for (const day of ['2026-03-01', '2026-03-02', '2026-03-05']) await scene.update(day, []);
  scene.store.values.set(`2026-03-02/${scene.bucket}`, Buffer.from('damaged'));
  const report = await scene.report('2026-03-05', { since: '2020-01-01', until: '9999-01-01' });
  expect(report.gaps.map((gap) => Object.values(gap).join(' ').trim())).toEqual([
    '2020-01-01 2025-02-04 expired',
    '2025-02-05 2026-02-27 before-history',
    'billing 2026-02-28 2026-02-28 not-audited',
    '2026-03-02 2026-03-02 damaged',
    '2026-03-03 2026-03-04 no-history',
    '2026-03-06 9998-12-31 future',
  ]);
  expect(report.accountedFor).toBe(false);
});

test('does not pass a last day that the auditor did not see to its end', async () => {
  const scene = new Scene();
  const groups = [groupView('w', '0-10 complete')];
  scene.write('2026-03-01', 'good', 10);
  await scene.update('2026-03-01', groups);
  expect((await scene.report('2026-03-01', MARCH_1)).accountedFor).toBe(true);
  for (const today of ['2026-03-02', '2026-06-01']) {
    expect((await scene.report(today, MARCH_1)).objections).toEqual([
      'No evidence for billing on 2026-03-01: the end of that day has not been recorded.',
    ]);
  }
  await scene.update('2026-03-02', groups);
  expect((await scene.report('2026-03-02', MARCH_1)).accountedFor).toBe(true);
});

test('does not pass a topic of which one partition has no end of day, or no group', async () => {
  const scene = await billingDay();
  const copy = async (day: string) => {
    const [entry] = (await scene.store.read(day, scene.bucket))!;
    const partitions = [{ ...entry!, partition: 999, groups: [] }];
    await scene.store.write(day, bucketOf('billing', 999), { partitions });
    return (await scene.report('2026-03-02', MARCH_1)).objections;
  };
  const unread = 'billing: no group was audited on partition 999.';
  expect(await copy('2026-03-01')).toEqual([expect.stringContaining('end of that day'), unread]);
  expect(await copy('2026-03-02')).toEqual([unread]);
});

test('does not take the days after a group has left for days before its start', async () => {
  const scene = new Scene();
  scene.write('2026-03-01', 'good', 10);
  await scene.update('2026-03-01', [groupView('w', '0-10 complete', { required: true })]);
  scene.write('2026-03-02', 'good', 7);
  await scene.update('2026-03-02', []);
  const { topics, accountedFor } = await scene.report('2026-03-02', { since: '2026-03-01' });
  expect(nonZero(topics[0]!.groups[0]!.records)).toEqual({ complete: 10, notAudited: 7 });
  expect(accountedFor).toBe(false);
});

test('counts all of a topic that was created again, whatever its timestamps', async () => {
  const scene = new Scene();
  scene.write('2026-03-01', 'good', 10);
  await scene.update('2026-03-01', [groupView('w', '0-10 complete')]);
  scene.topicId = 'second';
  scene.log.length = 0;
  scene.write('2026-02-01', 'good', 30);
  await scene.update('2026-03-02', [groupView('w', '0-30 pending')]);
  const { topics } = await scene.report('2026-03-02', { since: '2026-03-01' });
  expect(nonZero(topics[0]!.groups[0]!.records)).toEqual({ complete: 10, pending: 30 });
});

test.for([{ topic: 'typo' }, { group: 'typo' }, { topic: 'billing', group: 'typo' }])(
  'does not pass a misspelt name for a clean period: %o',
  async (filter) => {
    const report = await (await billingDay()).report('2026-03-01', { ...MARCH_1, ...filter });
    expect(report).toMatchObject({ topics: [], accountedFor: false });
  },
);

const place = { topic: 'billing', partition: 0, group: 'w' };
const open: Finding = {
  ...place,
  id: 'f1',
  topicId: 'first',
  begin: 10,
  end: 20,
  policy: 'p',
  owner: 'finops',
  verdict: 'skipped',
  reason: 'seek',
  tier: 'consumer',
  state: 'open',
  evidence: '',
  witnesses: [],
  foundAt: Date.parse('2026-03-04'),
};

test('keeps a late acknowledgement, and its words stay text', async () => {
  const scene = await billingDay();
  const acknowledgement = { by: '@ann', at: Date.parse('2026-09-01'), note: '=1+1\u001b[2J' };
  const closed: Finding = { ...open, state: 'acknowledged', acknowledgement };
  const ofAnotherDay = { ...open, id: 'f2', begin: 2000, end: 2001 };
  const doubt = { ...place, ranges: [{ begin: 30, end: 40 }], ...acknowledgement };
  for (const findings of [[open], [closed, ofAnotherDay], [open], []]) {
    await storeFindings(scene.store as never, '2026-01-01', findings, [doubt]);
  }
  const report = await scene.report('2027-04-01', MARCH_1);
  expect([report.findings, report.acknowledgedRanges]).toEqual([[closed], [doubt]]);
  expect(reportCsv(report)).toContain(",'@ann,2026-09-01T00:00:00.000Z,'=1+1");
  expect(reportText(report)).toContain('by @ann at 2026-09-01T00:00:00.000Z: =1+1\\u001b[2J');
});

test('says that an offset which was used again after a truncation counts once', async () => {
  const scene = await billingDay();
  const lost: Finding = { ...open, verdict: 'lost', reason: 'truncated', group: null };
  await storeFindings(scene.store as never, '2026-01-01', [lost], []);
  expect((await scene.report('2026-05-01', MARCH_1)).notes).toEqual([
    expect.stringMatching(/^billing: the log was truncated.*too low/),
  ]);
});

test('lists every note, and says when all of the losses have been acknowledged', async () => {
  const scene = new Scene();
  scene.write('2026-03-01', 'good', 40);
  const verdicts = '0-10 complete, 10-20 skipped, 20-30 complete, 30-40 unverifiable';
  for (const day of ['2026-03-01', '2026-03-02'])
    await scene.update(day, [groupView('w', verdicts)]);
  const note = (by: string) => ({ by, at: Date.parse('2026-03-05'), note: `seen by ${by}` });
  const once: Finding = { ...open, state: 'acknowledged', acknowledgement: note('ann') };
  const twice = { ...once, laterAcknowledgements: [note('bob')] };
  const doubt = (begin: number, end: number) => ({
    ...place,
    ranges: [{ begin, end }],
    ...note('cy'),
  });

  await storeFindings(scene.store as never, '2026-01-01', [twice], [doubt(30, 39)]);
  const partly = await scene.report('2026-05-01', MARCH_1);
  expect(reportText(partly)).toContain(
    'Not everything is accounted for.\n  billing, group w: 10 skipped, 10 unverifiable. Not all acknowledged.',
  );

  await storeFindings(scene.store as never, '2026-01-01', [once], [doubt(39, 40)]);
  const report = await scene.report('2026-05-01', MARCH_1);
  expect(report).toMatchObject({ accountedFor: false, acknowledged: true });
  expect(reportText(report)).toContain('all of those have been acknowledged.');
  for (const output of [reportText(report), reportCsv(report)])
    expect(output).toMatch(/seen by ann[^]*seen by bob/);
});

test.for([
  [{ month: '2028-02' }, '2028-02-01 2028-02-29 false'],
  [{ month: '2026-12' }, '2026-12-01 2026-12-31 false'],
  [MARCH_1, '2026-03-01 2026-03-01 false'],
  [{ since: '2026-03-01', until: '2026-03-02T00:00:01Z' }, '2026-03-01 2026-03-02 true'],
  [{ since: '2026-03-05T11:00:00Z' }, '2026-03-05 2026-03-05 true'],
  [{ since: '2026-03-02T00:00:00+02:00' }, '2026-03-01 2026-03-05 true'],
] as const)('reads %o as whole days', ([filter, expected]) => {
  const period = periodOf(filter, Date.parse('2026-03-05T12:00Z'));
  expect(Object.values(period).join(' ')).toBe(expected);
});

test.for([{}, { since: '2026-03-01', until: '2026-03-01' }, { month: '2026-03', ...MARCH_1 }])(
  'refuses %o as a period',
  (filter) => {
    expect(() => periodOf(filter, 0)).toThrow(RangeError);
  },
);
