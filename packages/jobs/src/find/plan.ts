/** Which offsets a search has to read. A cursor is such a plan, less what has been read. */
import { hash } from 'node:crypto';
import { z } from 'zod';
import { offsetOf, type KafkaClient, type PartitionRange } from '@kafka-gatekeeper/kafka';
import { BadSearch, type SearchRequest } from './request.ts';

/** The ranges of one pass are merged by time. The passes are read one after the other. */
export type Plan = PartitionRange[][];

const count = z.int().nonnegative();
/** A range is the position of its partition among those that are searched, and two offsets. */
const cursorJson = z.object({
  of: z.string(),
  plan: z.array(z.array(z.tuple([count, count, count]))),
});

export interface Extent {
  /** The whole of each partition that is searched. */
  readonly logs: readonly PartitionRange[];
  readonly topicId: string;
}

export async function makePlan(
  kafka: KafkaClient,
  request: SearchRequest,
  { logs }: Extent,
  addGap: (note: string) => void,
): Promise<Plan> {
  const { since, until, offset, order, onlyOffset } = request;

  async function firstFrom(range: PartitionRange, time: number): Promise<number> {
    const first = await offsetOf(kafka, range, time);
    return Math.min(first < 0 ? range.end : Math.max(first, range.begin), range.end);
  }

  async function passesOver(log: PartitionRange): Promise<PartitionRange[]> {
    const name = `partition ${log.partition} of ${log.topic}`;
    let { begin, end } = log;
    if (offset !== undefined && offset < begin)
      addGap(`The offsets below ${begin} have been deleted from ${name}.`);
    if (offset !== undefined && (onlyOffset || order === 'oldest')) begin = Math.max(begin, offset);
    if (offset !== undefined && (onlyOffset || order === 'newest')) end = Math.min(end, offset + 1);
    const stable = await offsetOf(kafka, log, 'stable');
    if (stable < end) {
      addGap(`From offset ${stable} on, ${name} was not read, because a transaction is open.`);
      end = stable;
    }
    if (since !== undefined) begin = await firstFrom({ ...log, begin, end }, since);
    const range = { ...log, begin, end };
    if (until === undefined) return [range];
    // Producers set the timestamps, and a replayed record keeps its own. So the offsets after `until`
    // can still hold matches. They hold few, and are read last.
    const split = Math.max(await firstFrom(range, until), begin);
    return [
      { ...range, end: split },
      { ...range, begin: split },
    ];
  }

  const passes = await Promise.all(logs.map(passesOver));
  return [0, 1].map((pass) => passes.flatMap((ranges) => ranges[pass] ?? []).filter(hasOffsets));
}

function hasOffsets({ begin, end }: PartitionRange): boolean {
  return begin < end;
}

export function offsetsIn(plan: Plan): number {
  return plan.flat().reduce((sum, { begin, end }) => sum + end - begin, 0);
}

function fingerprint({ logs, topicId }: Extent, { order }: SearchRequest): string {
  const partitions = logs.map(({ topic, partition }) => [topic, partition]);
  return hash('sha256', JSON.stringify([topicId, order, partitions]), 'base64url').slice(0, 8);
}

export function writeCursor(plan: Plan, extent: Extent, request: SearchRequest): string {
  const indexOf = ({ topic, partition }: PartitionRange): number =>
    extent.logs.findIndex((log) => log.topic === topic && log.partition === partition);
  const rest = plan.map((pass) =>
    pass.filter(hasOffsets).map((it) => [indexOf(it), it.begin, it.end]),
  );
  const json = JSON.stringify({ of: fingerprint(extent, request), plan: rest });
  return Buffer.from(json).toString('base64url');
}

/** A cursor comes from the caller, so it can only narrow what the request may read anyway. */
export function readCursor(
  cursor: string,
  extent: Extent,
  request: SearchRequest,
  addGap: (note: string) => void,
): Plan {
  const { of, plan } = parseCursor(cursor);
  const fits = (pass: number[][]): boolean =>
    pass.length <= extent.logs.length && pass.every(([index]) => index! < extent.logs.length);
  if (of !== fingerprint(extent, request) || plan.length > 2 || !plan.every(fits))
    throw new BadSearch('the cursor is of another search, or the topic has changed: start again');
  return plan.map((pass) => {
    const ranges = pass.map(([index, begin, end]) => {
      const log = extent.logs[index]!;
      if (begin < log.begin) addGap('Some records were deleted before the search reached them.');
      return { ...log, begin: Math.max(begin, log.begin), end: Math.min(end, log.end) };
    });
    return ranges.filter(hasOffsets);
  });
}

function parseCursor(cursor: string): z.infer<typeof cursorJson> {
  try {
    return cursorJson.parse(JSON.parse(Buffer.from(cursor, 'base64url').toString()));
  } catch {
    throw new BadSearch('the cursor is damaged: give it exactly as the search printed it');
  }
}
