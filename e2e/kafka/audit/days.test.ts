/** The daily history in a real Kafka. The tests set its clock, and write out what the audit shows. */
import { gzipSync } from 'node:zlib';
import { findTopic, offsetOf, parseAddress } from '@kafka-gatekeeper/kafka';
import { buildBatch } from '@kafka-gatekeeper/wire';
import { afterAll, describe, test } from 'vitest';
import { DailyHistory } from '../../../auditor/src/days/history.ts';
import { ReadAllowance } from '../../../auditor/src/log-reader/read-allowance.ts';
import { bucketOf } from '../../../packages/stored/src/days.ts';
import { unverifiableRatios } from '../../../auditor/src/days/unverifiable-ratios.ts';
import type {
  Finding,
  GroupView,
  PartitionView,
} from '../../../packages/ledger/src/view/schemas.ts';
import { groupView, partitionView } from '../../../auditor/test/views.ts';
import { freshTopic, sharedBootstrap, uniqueName, wireClient } from '../../src/index.ts';
import { deleteRecords } from './traffic.ts';

const upstream = sharedBootstrap();
const kafka = wireClient(upstream);
afterAll(() => kafka.close());

/** `03-01 12:00` is a time in 2026. */
const timeOf = (text: string) => Date.parse(`2026-${text.replace(' ', 'T')}Z`);

class Story {
  readonly prefix = uniqueName('days');
  readonly damaged: unknown[] = [];
  readonly #replicas: DailyHistory[] = [];
  readonly topic: string;
  time = 0;
  stale = false;
  shown: PartitionView[] = [];
  findings: Finding[] = [];
  history = this.replica();

  constructor(topic: string) {
    this.topic = topic;
  }

  static async begin(): Promise<Story> {
    return new Story(await freshTopic(upstream, 'daily', { config: { 'retention.ms': '-1' } }));
  }

  /** It knows only what Kafka holds. */
  replica(): DailyHistory {
    const replica = new DailyHistory({
      connection: { bootstrap: upstream.split(',').map(parseAddress), clientId: 'history' },
      topicPrefix: this.prefix,
      view: {
        freshness: () => ({ policies: 1, loaded: true, updatedAt: this.time, stale: this.stale }),
        partitions: () => this.shown,
        findings: () => this.findings,
        acknowledgedRanges: [],
        onRangesAcknowledged: undefined,
        withheldIn: async () => () => true,
        tallies: () => new Map(),
        readAllowance: new ReadAllowance(2 ** 30, Date.now),
      },
      unreadable: { add: (kind) => void this.damaged.push(kind) },
      log: console as never,
      now: () => this.time,
    });
    this.#replicas.push(replica);
    return replica;
  }

  async write(count: number, when: string): Promise<void> {
    const record = { value: Buffer.from('{}'), timestamp: timeOf(when) };
    await kafka.produce(this.topic, 0, buildBatch(Array.from({ length: count }, () => record)));
  }

  show(text: string, group: Partial<GroupView> = {}, partition: Partial<PartitionView> = {}): void {
    this.shown = [
      partitionView([groupView('w', text, group)], { topic: this.topic, ...partition }),
    ];
  }

  async update(when: string, history = this.history): Promise<void> {
    this.time = timeOf(when);
    await history.update();
  }

  /** Such as `03-01 [0, 10) 10 complete`. */
  async days(): Promise<string[]> {
    const { days } = await this.history.list({ from: '2020-01-01' });
    return days.map(({ day, partitions, groups }) => {
      const bounds = partitions.map(({ begin, end }) => `[${begin}, ${end})`);
      const counts = Object.entries(groups[0]?.offsets ?? {}).filter(([, count]) => count > 0);
      return [day.slice(5), ...bounds, ...counts.map(([name, n]) => `${n} ${name}`)].join(' ');
    });
  }

  async overwrite(day: string, value: Buffer): Promise<void> {
    const key = Buffer.from(`2026-${day}/${bucketOf(this.topic, 0)}`);
    await kafka.produce(`${this.prefix}.audit-days`, 0, buildBatch([{ key, value }]));
  }

  recordsWritten(): Promise<number> {
    return offsetOf(kafka, { topic: `${this.prefix}.audit-days`, partition: 0 }, 'latest');
  }

  shares(): Record<string, number> {
    const shares = unverifiableRatios(this.shown, this.history.recentFrom!);
    return Object.fromEntries(shares.map(({ reason, ratio }) => [reason, ratio]));
  }

  [Symbol.dispose](): void {
    for (const replica of this.#replicas) replica.stop();
  }
}

describe.concurrent('the daily history', () => {
  test('splits the offsets at midnight, and corrects a day when its verdicts change', async ({
    expect,
  }) => {
    using story = await Story.begin();
    await story.write(10, '03-01 10:00');
    story.show('0-4 complete earlier-method, 4-10 complete', { withheld: 1 });
    await story.update('03-01 23:55');
    await story.write(5, '03-01 23:59:59.999');
    await story.write(5, '03-02 00:00');
    story.show('0-4 complete earlier-method, 4-10 complete, 10-12 skipped seek, 12-20 pending', {
      withheld: 3,
    });
    await story.update('03-02 00:05');
    expect(await story.days()).toEqual([
      '03-01 [0, 15) 6 complete 4 earlier-method 3 pending 2 skipped',
      '03-02 [15, 20) 5 pending',
    ]);

    story.show('0-4 complete earlier-method, 4-20 complete', { withheld: 3 });
    await story.update('03-05 09:00');
    expect((await story.days()).slice(0, 2)).toEqual([
      '03-01 [0, 15) 11 complete 4 earlier-method',
      '03-02 [15, 20) 5 complete',
    ]);
    const { days } = await story.history.list({ to: '2026-03-02', topic: story.topic, group: 'w' });
    expect(days).toMatchObject([
      {
        owner: 'finops',
        partitions: [{ first: true }],
        groups: [{ committed: [10], withheld: 1 }],
      },
      { partitions: [{ first: undefined }], groups: [{ committed: [12], withheld: 2 }] },
    ]);
    expect((await story.history.list({ group: 'nobody' })).days).toEqual([]);
  });

  test('gives each day on which no auditor ran its own offsets', async ({ expect }) => {
    using story = await Story.begin();
    await story.write(10, '03-01 10:00');
    story.show('0-10 complete');
    await story.update('03-01 12:00');
    await story.write(1, '03-01 18:00');
    await story.write(20, '03-02 10:00');
    await story.write(30, '03-04 10:00');

    // An auditor that is still reading the reports of those days must not close them.
    story.history = story.replica();
    story.stale = true;
    await story.update('03-05 08:00');
    story.stale = false;
    story.show('0-61 complete');
    await story.update('03-05 08:01');
    expect(await story.days()).toEqual([
      '03-01 [0, 11) 11 complete',
      '03-02 [11, 31) 20 complete',
      '03-03 [31, 31)',
      '03-04 [31, 61) 30 complete',
      '03-05 [61, 61)',
    ]);
  });

  test('counts each offset once, whatever its timestamp says', async ({ expect }) => {
    using story = await Story.begin();
    await story.write(10, '06-01 10:00');
    story.show('0-10 complete');
    await story.update('03-01 23:55');
    await story.write(5, '01-01 10:00');
    story.show('0-15 complete');
    await story.update('03-02 00:05');
    expect(await story.days()).toEqual(['03-01 [0, 10) 10 complete', '03-02 [10, 15) 5 complete']);
  });

  test('keeps the verdicts that the audit drops or coarsens, and names those that it never saw', async ({
    expect,
  }) => {
    using story = await Story.begin();
    story.show('0-5 skipped reset, 5-20 complete, 20-30 pending');
    await story.update('03-01 10:00');
    story.show('10-40 delivered', { start: 0 });
    await story.update('03-01 11:00');
    story.show('50-60 complete', { start: 0 });
    await story.update('03-01 12:00');
    expect(await story.days()).toEqual([
      '03-01 [0, 60) 25 complete 20 delivered 5 skipped 10 unrecorded',
    ]);
  });

  test('is shared by replicas, and one that lags takes nothing back', async ({ expect }) => {
    using story = await Story.begin();
    const other = story.replica();
    await story.write(20, '03-01 10:00');
    story.show('0-20 complete');
    await Promise.all([story.update('03-01 12:00'), story.update('03-01 12:00', other)]);
    story.show('0-5 complete, 5-10 pending');
    await story.update('03-01 12:01', other);
    expect(await story.days()).toEqual(['03-01 [0, 20) 20 complete']);

    await story.write(5, '03-02 00:00');
    story.show('0-25 complete');
    await story.update('03-02 00:02');
    const written = await story.recordsWritten();
    await story.update('03-01 23:59', other);
    await story.update('03-02 12:00', other);
    expect(await story.recordsWritten()).toBe(written);
    expect(await story.days()).toEqual(['03-01 [0, 20) 20 complete', '03-02 [20, 25) 5 complete']);
  });

  test('counts nothing twice when a partition leaves the audit and returns, or its topic is made again', async ({
    expect,
  }) => {
    using story = await Story.begin();
    await story.write(10, '03-01 10:00');
    story.show('0-10 complete');
    await story.update('03-01 12:00');
    story.show('0-3 complete', {}, { topicId: 'second' });
    await story.update('03-02 12:00');
    await story.write(2, '03-03 10:00');
    story.show('0-12 complete');
    await story.update('03-03 12:00');
    expect(await story.days()).toEqual([
      '03-01 [0, 10) 10 complete',
      '03-02 [10, 10) [0, 3) 3 complete',
      '03-03 [10, 12) 2 complete',
    ]);
  });

  test('leaves a day alone after 31 days, and serves it for 13 months', async ({ expect }) => {
    using story = await Story.begin();
    story.show('0-10 pending');
    await story.update('03-01 12:00');
    story.show('0-4 complete, 4-10 pending');
    await story.update('04-01 12:00');
    story.show('0-10 complete');
    await story.update('04-02 12:00');
    story.time = Date.parse('2027-04-01T12:00Z');
    expect((await story.days())[0]).toBe('03-01 [0, 10) 4 complete 6 pending');
    story.time = Date.parse('2027-04-02T12:00Z');
    expect((await story.days())[0]).toBe('03-02 [10, 10)');
  });

  test('reports records and findings 13 months on, when the topic has left the audit', async ({
    expect,
  }) => {
    using story = await Story.begin();
    const { topicId } = (await findTopic(kafka, story.topic))!;
    await story.write(7, '01-15 10:00');
    await story.write(10, '03-01 10:00');
    story.show('0-12 complete, 12-17 skipped seek', {}, { topicId });
    const acknowledgement = { by: 'ann', at: timeOf('03-01 11:30'), note: 'loaded by hand' };
    const finding: Finding = {
      id: 'f1',
      topic: story.topic,
      topicId,
      partition: 0,
      group: 'w',
      begin: 12,
      end: 17,
      verdict: 'skipped',
      reason: 'seek',
      tier: 'consumer',
      state: 'acknowledged',
      policy: 'p',
      owner: 'finops',
      evidence: '',
      witnesses: [],
      acknowledgement,
      foundAt: timeOf('03-01 11:00'),
    };
    story.findings = [finding];
    await story.update('03-01 12:00');

    await deleteRecords(upstream, story.topic, 17);
    story.shown = [];
    story.findings = [];
    story.time = Date.parse('2027-04-01T12:00Z');
    expect(await story.replica().report({ month: '2026-03' })).toMatchObject({
      final: true,
      topics: [{ produced: 10, groups: [{ records: { complete: 5, skipped: 5 } }] }],
      findings: [finding],
      gaps: [{ from: '2026-03-02', to: '2026-03-31', cause: 'no-history' }],
    });
  });

  test('joins a large topic from its buckets, and ends a large answer with a whole day', async ({
    expect,
  }) => {
    using story = await Story.begin();
    const groups = Array.from({ length: 45 }, (_, index) => groupView(`g${index}`, '0-2 complete'));
    story.shown = Array.from({ length: 600 }, (_, partition) =>
      partitionView(groups, { partition }),
    );
    await story.update('03-01 12:00');
    await story.update('03-03 12:00');
    const { days, next } = await story.history.list({ topic: 'billing' });
    expect(days.map(({ partitions }) => partitions.length)).toEqual([600, 600]);
    expect([days[0]!.groups[0]!.offsets.complete, next]).toEqual([1200, '2026-03-03']);
  });

  test('makes a damaged day again, and writes nothing over a newer version', async ({ expect }) => {
    using story = await Story.begin();
    await story.write(10, '03-01 10:00');
    story.show('0-10 complete');
    await story.update('03-01 12:00');
    await story.write(5, '03-02 10:00');
    await story.write(1, '03-03 10:00');
    story.show('0-16 complete');
    await story.update('03-03 12:00');
    const whole = await story.days();

    await story.overwrite('03-02', Buffer.from('not gzip'));
    expect((await story.history.list({})).damaged).toEqual(['2026-03-02']);
    expect(story.damaged).toEqual(['day']);
    await story.update('03-03 13:00');
    expect(await story.days()).toEqual(whole);

    await story.overwrite('03-03', gzipSync('{"version":2}'));
    const refusal = 'holds 2026-03-03 in version 2, and this auditor reads up to version 1';
    await expect(story.update('03-03 14:00')).rejects.toThrow(refusal);
    await expect(story.days()).rejects.toThrow(refusal);
  });
});

describe.concurrent('the unverifiable share', () => {
  test('is not diluted by a long good history, and ends by itself', async ({ expect }) => {
    using story = await Story.begin();
    story.show('0-1000000 complete');
    await story.update('03-01 12:00');
    story.show('0-1000007 complete, 1000007-1000010 unverifiable bypass, 1000010-1000500 pending');
    await story.update('03-03 12:00');
    expect(story.shares()).toEqual({ bypass: 0.3 });

    story.history = story.replica();
    await story.update('03-04 23:00');
    expect(story.shares()).toEqual({ bypass: 0.3 });
    await story.update('03-05 00:05');
    expect(story.shares()).toEqual({});
  });

  test('follows a group that lags by days', async ({ expect }) => {
    using story = await Story.begin();
    story.show('0-10 complete, 10-100 pending');
    await story.update('03-01 12:00');
    story.show('0-10 complete, 10-50 unverifiable bypass, 50-100 pending');
    await story.update('03-09 12:00');
    expect(story.shares()).toEqual({ bypass: 1 });
  });

  test('leaves out what is acknowledged, and what the earlier method judged', async ({
    expect,
  }) => {
    using story = await Story.begin();
    story.show(
      '0-900 complete earlier-method, 900-950 unverifiable bypass, 950-975 unverifiable prefetch, 975-1000 complete',
    );
    story.shown[0]!.groups[0]!.ranges[1]!.acknowledged = true;
    await story.update('03-01 12:00');
    expect(story.shares()).toEqual({ prefetch: 0.25 });
  });
});
