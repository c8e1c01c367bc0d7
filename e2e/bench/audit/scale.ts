/** One auditor on a real broker, with every group reading and committing on every partition. */
import { readFileSync } from 'node:fs';
import type { AuditOverview } from '@kafka-gatekeeper/auditor/schemas';
import {
  buildBatch,
  Fetch,
  KafkaClient,
  OffsetCommit,
  OffsetFetch,
  parseAddress,
  Produce,
} from '@kafka-gatekeeper/wire';
import { AuditStack } from '../../kafka/audit/stack.ts';
import { auditPolicy, createTopics, scrape, startKafka, waitFor } from '../../src/index.ts';
import { printTable } from '../measure.ts';

const TOPICS = Array.from(
  { length: Number(process.env.BENCH_TOPICS ?? 100) },
  (_, at) => `scale-${at}`,
);
const PARTITIONS = Array.from({ length: 100 }, (_, partition) => partition);
const GROUPS = Array.from({ length: 10 }, (_, index) => `group-${index}`);
const RECORDS = 10;
const PASSES = 4;
const PATIENCE = { timeoutMs: 600_000, intervalMs: 3000 };

function assertNoErrors(answers: { errorCode: number }[]): void {
  const failed = answers.find(({ errorCode }) => errorCode !== 0);
  if (failed) throw new Error(`a partition answered with error ${failed.errorCode}`);
}

async function produce(client: KafkaClient): Promise<void> {
  const records = buildBatch(Array.from({ length: RECORDS }, () => ({ value: Buffer.from('{}') })));
  for (const name of TOPICS) {
    const topicData = [{ name, partitionData: PARTITIONS.map((index) => ({ index, records })) }];
    const { responses } = await client.request(
      Produce,
      { acks: 1, timeoutMs: 60_000, topicData },
      { nodeId: 1 },
    );
    assertNoErrors(responses[0]!.partitionResponses);
  }
}

async function consume(client: KafkaClient, groupId: string, from: number): Promise<void> {
  const options = { nodeId: await waitFor('a coordinator', () => client.coordinator(groupId)) };
  for (const name of TOPICS) {
    if (from === 0) {
      const groups = [{ groupId, topics: [{ name, partitionIndexes: PARTITIONS }] }];
      const ask = () => client.request(OffsetFetch, { groups }, { ...options, maxVersion: 9 });
      await waitFor('the offsets', async () => (await ask()).groups[0]!.errorCode === 0);
    }
    const wanted = PARTITIONS.map((partition) => ({
      partition,
      fetchOffset: BigInt(from),
      partitionMaxBytes: 1 << 16,
    }));
    const fetched = await client.request(
      Fetch,
      { topics: [{ topic: name, partitions: wanted }] },
      { ...options, maxVersion: 12 },
    );
    assertNoErrors(fetched.responses[0]!.partitions);
    const partitions = PARTITIONS.map((partitionIndex) => ({
      partitionIndex,
      committedOffset: BigInt(from + RECORDS),
    }));
    const committed = await client.request(
      OffsetCommit,
      { groupId, topics: [{ name, partitions }] },
      { ...options, maxVersion: 9 },
    );
    assertNoErrors(committed.topics[0]!.partitions);
  }
}

function mebibytes(pid: number, field: 'VmRSS' | 'VmHWM'): string {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  return (Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)![1]) / 1024).toFixed(0);
}

export async function measureScale(): Promise<void> {
  const kafka = await startKafka({ brokers: 1, config: { 'log.index.size.max.bytes': 4096 } });
  for (let at = 0; at < TOPICS.length; at += 10) {
    await createTopics(kafka.bootstrap, TOPICS.slice(at, at + 10), {
      partitions: PARTITIONS.length,
    });
  }
  await using stack = new AuditStack(kafka.bootstrap, [
    auditPolicy('all', { topics: ['scale-*'] }),
  ]);
  const [auditor, first, second] = await Promise.all([
    stack.auditor(),
    stack.proxy(),
    stack.proxy(),
  ]);
  const clients = GROUPS.map((clientId, index) => {
    const { bootstrap } = index % 2 ? first : second;
    return new KafkaClient({ bootstrap: [parseAddress(bootstrap)], clientId });
  });
  const pid = auditor.process.process.pid!;

  const rows = [['Offsets complete', 'Seconds after the last commit', 'Resident MiB', 'Peak MiB']];
  for (let pass = 0; pass < PASSES; pass++) {
    await produce(clients[0]!);
    for (const [index, group] of GROUPS.entries())
      await consume(clients[index]!, group, pass * RECORDS);
    const committedAt = performance.now();
    const expected = TOPICS.length * PARTITIONS.length * GROUPS.length * RECORDS * (pass + 1);
    const complete = async (): Promise<boolean> => {
      const { topics } = await auditor.get<AuditOverview>('/api/v1/audit');
      const groups = topics.flatMap((topic) => topic.groups);
      return groups.reduce((sum, { offsets }) => sum + offsets.complete, 0) === expected;
    };
    await waitFor(`${expected} complete offsets`, complete, PATIENCE);
    const seconds = ((performance.now() - committedAt) / 1000).toFixed(0);
    await scrape(auditor.url);
    rows.push([`${expected}`, seconds, mebibytes(pid, 'VmRSS'), mebibytes(pid, 'VmHWM')]);
  }
  printTable(
    `One auditor, ${TOPICS.length * PARTITIONS.length} partitions, ${GROUPS.length} groups each`,
    rows,
  );
  for (const client of clients) client.close();
  await kafka.broker(1).kill();
}
