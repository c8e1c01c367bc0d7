/** What each client was served. */
import { digestRecords, HashedBatch, type Stream } from '@kafka-gatekeeper/audit';
import {
  Fetch,
  isQuarantined,
  RecordCursor,
  rulesInMark,
  splitBatches,
  WireError,
  type RecordBatch,
} from '@kafka-gatekeeper/wire';
import type { Client, ResponseWatcher } from '../extension.ts';
import type { MarkTest } from '../fetch/withhold.ts';
import { breathe, openRecords, sliceIsSpent, type Work } from '../relay/work.ts';
import { identityOf, type Tapped } from './notebook.ts';
import { isUnnamed } from './topic-ids.ts';

const MOST_PARTITIONS = 100_000;

/** A fetch session leaves out of its requests the partitions whose offset has not changed. */
const LAST_ASKED = new WeakMap<Client, Map<string, number>>();
/** A session can outlive its connection. These have not taken one over, so all of theirs is known. */
const BEGAN_SESSION = new WeakSet<Client>();

export function watchFetch(tapped: Tapped): ResponseWatcher | undefined {
  const { notebook, client, header, body } = tapped;
  const request = Fetch.request.decode(body, header.version);
  if (request.replicaId >= 0 || (request.replicaState?.replicaId ?? -1) >= 0) return undefined;

  let lastAsked = LAST_ASKED.get(client);
  if (!lastAsked || lastAsked.size > MOST_PARTITIONS)
    LAST_ASKED.set(client, (lastAsked = new Map()));
  const asked = new Map<string, number>();

  /** A connection that is older than the policy has been served records that nobody recorded. */
  function track(key: string, topic: string, partition: number, offset: number): number {
    if (!lastAsked!.has(key) && client.openedAt < notebook.watchOf(topic)!.since) {
      const about = { event: 'midstream', topic, partition, group: '' } as const;
      notebook.position({ ...about, ...identityOf(tapped) }, Math.max(offset, 0));
    }
    lastAsked!.set(key, offset);
    return offset;
  }

  for (const { topic: name, topicId, partitions } of request.topics) {
    const topic = notebook.topicIds.nameOf(name, topicId);
    if (!notebook.watchOf(topic)) continue;
    for (const { partition, fetchOffset } of partitions) {
      const key = `${partition} ${name || topicId}`;
      asked.set(key, track(key, topic!, partition, Number(fetchOffset)));
    }
  }
  const incremental = request.sessionEpoch > 0;
  if (!incremental) BEGAN_SESSION.add(client);
  const mayBeUnseen = !BEGAN_SESSION.has(client) || client.openedAt < notebook.watched.latestChange;
  if (asked.size === 0 && !(incremental && (lastAsked.size > 0 || mayBeUnseen))) return undefined;

  return function* (response) {
    const { responses } = Fetch.response.decode(response, header.version);
    for (const { topic: name, topicId, partitions } of responses) {
      const topic = notebook.topicIds.nameOf(name, topicId);
      for (const { partitionIndex: partition, records } of partitions) {
        if (!records?.length || !notebook.watchOf(topic)) continue;
        const { batches } = splitBatches(records);
        if (batches.length === 0) continue;
        const key = `${partition} ${name || topicId}`;
        const from =
          asked.get(key) ??
          lastAsked.get(key) ??
          track(key, topic!, partition, batches[0]!.baseOffset);
        const stream = {
          tier: 'consumer',
          topic: topic!,
          partition,
          ...identityOf(tapped),
        } as const;
        yield* coverBatches(tapped, stream, batches, from);
      }
    }
  };
}

/** From the offset that was asked for: a client drops what lies below, and a hole holds nothing. */
function* coverBatches(
  tapped: Tapped,
  stream: Stream,
  batches: RecordBatch[],
  from: number,
): Work<void> {
  const { notebook, context } = tapped;
  const { withholding } = context;
  const { topic, partition } = stream;
  // The topic's name may not be known yet, and its marks cannot be counted later.
  const withholds = isUnnamed(topic) ? withholding.anywhere : withholding.covers(topic);
  const counts: MarkTest = (record, offset) =>
    isUnnamed(topic) ||
    withholding.counts(topic, { partition, offset, rules: () => rulesInMark(record) });
  let begin = from;
  for (const batch of batches) {
    // An old message's offset is that of the last record in it.
    const end = (batch.magic === 2 ? batch.lastOffset : batch.baseOffset) + 1;
    if (end <= begin) continue;
    if (sliceIsSpent()) yield breathe;
    if (batch.magic === 2 && batch.isControl) {
      notebook.cover(stream, { begin, end });
    } else {
      const records = yield* readable(batch, context.config.limits.maxBatchBytes);
      const digests = records && digestRecords(records, batch.count);
      if (digests) {
        const withheld = withholds ? countWithheld(batch, records, begin, counts) : 0;
        notebook.cover(stream, {
          begin,
          end,
          withheld,
          batch: new HashedBatch(digests, batch.baseOffset),
        });
      } else notebook.cover({ ...stream, unhashed: true }, { begin, end });
    }
    begin = end;
  }
}

function* readable(batch: RecordBatch, maxBytes: number): Work<Buffer | undefined> {
  try {
    return batch.magic === 2 ? yield* openRecords(batch, maxBytes) : undefined;
  } catch (error) {
    if (error instanceof WireError) return undefined;
    throw error;
  }
}

function countWithheld(
  batch: RecordBatch,
  records: Buffer,
  from: number,
  counts: MarkTest,
): number {
  let count = 0;
  for (const cursor = new RecordCursor(batch, records); cursor.next();) {
    const offset = batch.baseOffset + cursor.offsetDelta;
    if (offset >= from && isQuarantined(cursor) && counts(cursor, offset)) count++;
  }
  return count;
}
