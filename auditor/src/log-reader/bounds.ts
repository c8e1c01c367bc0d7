/** Asks one leader where its partitions start and end, and where their earlier epochs end. */
import type { KafkaClient } from '@kafka-gatekeeper/kafka';
import { ListOffsets, OffsetForLeaderEpoch } from '@kafka-gatekeeper/wire';
import type { Surveyed, SurveyScope } from './cluster.ts';

const EARLIEST = -2n;
const LATEST = -1n;
const RECENT_EPOCHS = 3;

export interface Led extends Surveyed {
  readonly leaderEpoch: number;
  readonly inSync: number[];
}

type Offsets = Map<string, number>;

const keyOf = (topic: string, partition: number): string => `${partition} ${topic}`;

/** Every request names the epoch, so all answers are one leader's, or the partition gets none. */
export async function readBounds(
  kafka: KafkaClient,
  nodeId: number,
  led: readonly Led[],
  scope: SurveyScope,
): Promise<void> {
  const starts = await listOffsets(kafka, nodeId, led, EARLIEST);
  const watermarks = await listOffsets(kafka, nodeId, led, LATEST);
  // The current epoch ends where the log does, which may be past the high watermark.
  const epochs = new Map(led.map((it) => [it, [it.leaderEpoch, ...earlierEpochs(it, scope)]]));
  const ends: Offsets[] = [];
  for (let step = 0; ; step++) {
    const asked = led.filter((each) => epochs.get(each)!.length > step);
    if (asked.length === 0) break;
    ends.push(await epochEnds(kafka, nodeId, asked, (each) => epochs.get(each)![step]!));
  }

  for (const each of led) {
    const key = keyOf(each.topic, each.partition);
    const [start, watermark] = [starts.get(key), watermarks.get(key)];
    const answers = epochs.get(each)!.map((epoch, step) => [epoch, ends[step]!.get(key)]);
    if (start === undefined || watermark === undefined) continue;
    if (answers.some(([, end]) => end === undefined)) continue;
    const [current, ...earlier] = answers as [number, number][];
    each.bounds = {
      start,
      high_watermark: watermark,
      end: Math.max(watermark, current![1]),
      leader_epoch: each.leaderEpoch,
      epoch_ends: earlier.filter(([, end]) => end >= 0),
      leader: nodeId,
      in_sync: each.inSync,
    };
  }
}

/** The epoch that the ledger knows, and the last few since. */
function earlierEpochs(each: Led, scope: SurveyScope): number[] {
  const known = scope.knownEpoch(each) ?? 0;
  const epochs = known < each.leaderEpoch ? [known] : [];
  const recent = Math.max(known + 1, each.leaderEpoch - RECENT_EPOCHS);
  for (let epoch = recent; epoch < each.leaderEpoch; epoch++) epochs.push(epoch);
  return epochs;
}

async function listOffsets(
  kafka: KafkaClient,
  nodeId: number,
  led: readonly Led[],
  timestamp: bigint,
): Promise<Offsets> {
  const topics = [...Map.groupBy(led, ({ topic }) => topic)].map(([name, own]) => ({
    name,
    partitions: own.map(({ partition, leaderEpoch }) => {
      return { partitionIndex: partition, currentLeaderEpoch: leaderEpoch, timestamp };
    }),
  }));
  const body = { replicaId: -1, timeoutMs: 15_000, topics };
  const offsets: Offsets = new Map();
  for (const { name, partitions } of (await kafka.request(ListOffsets, body, { nodeId })).topics) {
    for (const { partitionIndex, errorCode, offset } of partitions) {
      if (errorCode === 0 && offset >= 0) offsets.set(keyOf(name, partitionIndex), Number(offset));
    }
  }
  return offsets;
}

async function epochEnds(
  kafka: KafkaClient,
  nodeId: number,
  led: readonly Led[],
  epochOf: (each: Led) => number,
): Promise<Offsets> {
  const topics = [...Map.groupBy(led, ({ topic }) => topic)].map(([topic, own]) => ({
    topic,
    partitions: own.map((each) => {
      return {
        partition: each.partition,
        currentLeaderEpoch: each.leaderEpoch,
        leaderEpoch: epochOf(each),
      };
    }),
  }));
  const response = await kafka.request(OffsetForLeaderEpoch, { replicaId: -1, topics }, { nodeId });
  const offsets: Offsets = new Map();
  for (const { topic, partitions } of response.topics) {
    for (const { partition, errorCode, endOffset } of partitions) {
      if (errorCode === 0) offsets.set(keyOf(topic, partition), Number(endOffset));
    }
  }
  return offsets;
}
