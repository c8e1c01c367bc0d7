/**
 * One auditor on a real broker, with every group fetching and committing on every partition in
 * every interval. The records, the groups and the commits are in Kafka, where the auditor looks.
 * The reports come from the proxy's own tap, run in this process. Only the fetches never reach the
 * broker, which could not serve them on a small machine: the tap is given the batches as produced.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import { encodeReport, ReportSequencer, type Fact } from '@kafka-gatekeeper/audit';
import type { AuditOverview } from '@kafka-gatekeeper/ledger/view';
import type { TapCore } from '@kafka-gatekeeper/proxy/tap';
import { packBatches, type KafkaClient } from '@kafka-gatekeeper/kafka';
import {
  DescribeLogDirs,
  JoinGroup,
  OffsetCommit,
  Produce,
  SyncGroup,
} from '@kafka-gatekeeper/wire';
import { AuditStack, type Auditor } from '../../kafka/audit/stack.ts';
import {
  auditPolicy,
  createTopics,
  scrape,
  startKafka,
  waitFor,
  wireClient,
} from '../../src/index.ts';
import { peakResidentMiB, startCpuClock } from '../contenders/contender.ts';
import { printTable } from '../measure.ts';
import { INTERVAL_MS, Member, newTap, PARTITIONS, Portion, produced } from './tapped.ts';
import type { Topic } from './tapped.ts';

const TOPICS = Number(process.env.BENCH_TOPICS ?? 100);
const INTERVALS = Number(process.env.BENCH_INTERVALS ?? 30);
const CLIENT_IDS = process.env.BENCH_CLIENT_IDS?.split(',') ?? ['distinct', 'shared'];
const GROUPS = 10;
const REPORT_PARTITIONS = 8;
const SCRAPE_EVERY_MS = 15_000;
const SESSION_MS = 1_800_000;
const BROKER = { nodeId: 1 };

function assertNoErrors(answers: readonly { errorCode: number }[]): void {
  const failed = answers.find(({ errorCode }) => errorCode !== 0);
  if (failed) throw new Error(`the broker answered with error ${failed.errorCode}`);
}

async function join(client: KafkaClient, member: Member): Promise<void> {
  const { groupId } = member;
  const protocols = [{ name: 'range', metadata: Buffer.alloc(0) }];
  const request = {
    groupId,
    sessionTimeoutMs: SESSION_MS,
    rebalanceTimeoutMs: SESSION_MS,
    protocolType: 'consumer',
    protocols,
  };
  const { memberId, generationId } = await waitFor(`${groupId} to form`, async () => {
    await client.coordinator(groupId);
    const joined = await client.request(JoinGroup, request, { ...BROKER, maxVersion: 3 });
    return joined.errorCode === 0 && joined;
  });
  const sync = { groupId, memberId, generationId };
  assertNoErrors([await client.request(SyncGroup, sync, { ...BROKER, maxVersion: 3 })]);
  member.joined(memberId);
}

async function produce(client: KafkaClient, { name }: Topic, { batches }: Portion): Promise<void> {
  // A producer numbers each batch from 0, and the broker gives it its offsets.
  const partitionData = batches.map(({ bytes }, index) => {
    return { index, records: Buffer.from(bytes).fill(0, 0, 8) };
  });
  const request = { acks: -1, timeoutMs: 60_000, topicData: [{ name, partitionData }] };
  const { responses } = await client.request(Produce, request, { ...BROKER, maxVersion: 12 });
  assertNoErrors(responses[0]!.partitionResponses);
}

async function commit(client: KafkaClient, member: Member, portion: Portion): Promise<void> {
  const accepted = member.commits(portion);
  const request = { ...member.commitOf(portion), generationIdOrMemberEpoch: 1 };
  const { topics } = await client.request(OffsetCommit, request, { ...BROKER, maxVersion: 9 });
  assertNoErrors(topics[0]!.partitions);
  accepted();
}

/** Writes a tap's reports as a proxy does, until it is stopped. */
async function report(
  client: KafkaClient,
  topic: string,
  tap: TapCore,
  signal: AbortSignal,
): Promise<void> {
  const sequencer = new ReportSequencer();
  const write = async (facts: readonly Fact[], partition: number): Promise<void> => {
    const records = facts.map((fact) => encodeReport(sequencer.stamp(fact, partition)));
    for (const batch of packBatches(records, 'zstd')) await client.produce(topic, partition, batch);
  };
  while (!signal.aborted) {
    const rest = sleep(INTERVAL_MS);
    const mark = tap.mark();
    await Promise.all(Array.from({ length: REPORT_PARTITIONS }, (_, at) => write([mark], at)));
    await Promise.all(tap.flush(REPORT_PARTITIONS, { final: false }).map(write));
    await rest;
  }
}

async function bytesIn(client: KafkaClient, topic: string): Promise<number> {
  const { results } = await client.request(DescribeLogDirs, { topics: null }, BROKER);
  const { partitions } = results[0]!.topics.find(({ name }) => name === topic)!;
  return partitions.reduce((sum, { partitionSize }) => sum + Number(partitionSize), 0);
}

async function offsetsComplete(auditor: Auditor): Promise<number> {
  return (await scrape(auditor.url)).sum('audit_offsets', { verdict: 'complete' });
}

/** Scrapes as Prometheus does. Returns the longest that an offset has waited for its verdict. */
async function watch(
  auditor: Auditor,
  commits: readonly { time: number; offsets: number }[],
  signal: AbortSignal,
): Promise<number> {
  let longest = 0;
  while (!signal.aborted) {
    await sleep(SCRAPE_EVERY_MS);
    const complete = await offsetsComplete(auditor);
    const oldest = commits.find(({ offsets }) => offsets > complete);
    longest = Math.max(longest, oldest ? performance.now() - oldest.time : 0);
  }
  return longest;
}

async function run(clientIds: string): Promise<string[]> {
  const config = { 'log.index.size.max.bytes': 4096 };
  const kafka = await startKafka({ brokers: 1, config, jvmFlags: ['-Xmx2g'] });
  const names = Array.from({ length: TOPICS }, (_, at) => `scale-${at}`);
  for (let at = 0; at < TOPICS; at += 10)
    await createTopics(kafka.bootstrap, names.slice(at, at + 10), {
      partitions: PARTITIONS.length,
    });
  await using stack = new AuditStack(kafka.bootstrap, [
    auditPolicy('all', { topics: ['scale-*'] }),
  ]);
  const auditor = await stack.auditor();
  using client = wireClient(kafka.bootstrap);
  using reporter = wireClient(kafka.bootstrap);
  const lanes = Array.from({ length: GROUPS }, () => wireClient(kafka.bootstrap));
  const { topics: found } = await client.metadata(names);
  const topics = found.map(({ name, topicId }) => ({ name: name!, id: topicId }));

  const stopped = new AbortController();
  const reports = `${stack.prefix}.reports`;
  const taps = [newTap(topics), newTap(topics)];
  const reporting = taps.map((tap) =>
    report(reporter, reports, tap, stopped.signal).catch(console.error),
  );
  const producers = topics.map((_, at) => taps[at % 2]!.connect({}));
  const members = topics.map((topic) =>
    lanes.map((_, lane) => {
      const group = `${topic.name}-group-${lane}`;
      return new Member(group, topic, clientIds === 'shared' ? 'rdkafka' : group, taps[lane % 2]!);
    }),
  );
  for (const ofTopic of members) await Promise.all(ofTopic.map((it, at) => join(lanes[at]!, it)));

  const commits: { time: number; offsets: number }[] = [];
  const watching = watch(auditor, commits, stopped.signal);
  const portions: Portion[] = [];
  const bytesBefore = await bytesIn(client, reports);
  const cpuSeconds = startCpuClock(auditor.process);
  const began = performance.now();
  for (let step = 0, offsets = 0; step < INTERVALS * TOPICS; step++) {
    const early = began + (step * INTERVAL_MS) / TOPICS - performance.now();
    if (early > 0) await sleep(early);
    const at = step % TOPICS;
    const portion = (portions[at] = new Portion(topics[at]!, portions[at]));
    await produce(client, topics[at]!, portion);
    produced(producers[at]!, topics[at]!, portion);
    for (const member of members[at]!) member.fetched(portion);
    await Promise.all(members[at]!.map((member, lane) => commit(lanes[lane]!, member, portion)));
    offsets += GROUPS * portion.batches.reduce((sum, { count }) => sum + count, 0);
    commits.push({ time: performance.now(), offsets });
  }
  const seconds = (performance.now() - began) / 1000;
  const cores = cpuSeconds() / seconds;
  const bytes = (await bytesIn(client, reports)) - bytesBefore;

  const last = commits.at(-1)!;
  const isDone = async (): Promise<boolean> => (await offsetsComplete(auditor)) === last.offsets;
  await waitFor(`${last.offsets} complete offsets`, isDone, { intervalMs: 2000 }).catch(
    async () => {
      const { topics: shown } = await auditor.get<AuditOverview>('/api/v1/audit');
      throw auditor.process.failure(
        `left offsets unproved: ${JSON.stringify(shown[0]?.groups[0])}`,
      );
    },
  );
  const lastMs = performance.now() - last.time;
  const peak = peakResidentMiB(auditor.process);
  stopped.abort();
  const [longestMs] = await Promise.all([watching, ...reporting]);
  for (const lane of lanes) lane.close();
  await auditor.process.stop();
  await kafka.broker(1).kill();
  return [
    clientIds,
    (seconds / INTERVALS).toFixed(1),
    (Math.max(longestMs, lastMs) / 1000).toFixed(0),
    cores.toFixed(2),
    peak.toFixed(0),
    (bytes / seconds / 1e6).toFixed(2),
  ];
}

export async function measureScale(): Promise<void> {
  const rows = [
    ['Client ids', 'Interval, s', 'Longest wait, s', 'Cores', 'Peak MiB', 'Reports, MB/s'],
  ];
  for (const clientIds of CLIENT_IDS) rows.push(await run(clientIds));
  const pairs = TOPICS * PARTITIONS.length * GROUPS;
  printTable(`One auditor, ${pairs} pairs that commit in each of ${INTERVALS} intervals`, rows);
}
