/** The way in: judges each batch of a Produce request, and decides what the broker gets. */
import { Produce, Reader, replaceBody, type ProduceRequest } from '@kafka-gatekeeper/wire';
import type { Gateway } from '../gateway.ts';
import { ProtocolError, type Forward } from '../relay/exchange.ts';
import { breathe, runOnFrame, sliceIsSpent, waitFor, type Work } from '../relay/work.ts';
import { judge } from './judge.ts';
import type { Judgement, ProduceContext } from './judgement.ts';
import { produceExchange, settleUnanswered, type Refusals } from './settle.ts';

type PartitionData = ProduceRequest['topicData'][number]['partitionData'][number];

/** The broker answers an empty batch with INVALID_RECORD, in its turn and after its ACL check. */
const NO_RECORDS = Buffer.alloc(0);
/** The newest version that kafkajs sends. */
const KAFKAJS_VERSION = 7;
const MAX_PARTITIONS = 20_000;

/** A request that must be judged again, once these topics are ready for marks. */
interface Postponed {
  readonly frame: Buffer;
  readonly unprepared: Set<string>;
}

export function isConcerned({ extensions, rules, quarantine }: Gateway, topic: string): boolean {
  return (
    rules().forTopic(topic) !== undefined ||
    quarantine.withholding.covers(topic) ||
    extensions.some((each) => each.tapsTopic?.(topic))
  );
}

export function prepareProduce(
  context: ProduceContext,
  frame: Buffer,
  lent: boolean,
): Forward | Promise<Forward> {
  const goOn = (result: Forward | Postponed): Forward | Promise<Forward> =>
    'unprepared' in result ? waitForTopics(context, result) : result;
  const result = runOnFrame(frame, lent, (bytes) => prepareOnce(context, bytes, lent));
  return result instanceof Promise ? result.then(goOn) : goOn(result);
}

/** This waits outside `runOnFrame`, so that it holds up no other connection. */
async function waitForTopics(
  context: ProduceContext,
  { frame, unprepared }: Postponed,
): Promise<Forward> {
  await Promise.all([...unprepared].map((topic) => context.gateway.quarantine.prepare(topic)));
  for (const topic of unprepared) context.waitedFor.add(topic);
  return prepareProduce(context, frame, false);
}

function* prepareOnce(
  context: ProduceContext,
  frame: Buffer,
  lent: boolean,
): Work<Forward | Postponed> {
  const { version, bodyStart } = context.header;
  const request = Produce.request.read(new Reader(frame, bodyStart), version);
  const judged = yield* judgeAll(context, request);
  const judgements = [...judged.values()];
  if (judgements.some(({ unprepared }) => unprepared)) {
    const topics = judgements.filter(({ unprepared }) => unprepared).map(({ topic }) => topic);
    return { frame: lent ? Buffer.from(frame) : frame, unprepared: new Set(topics) };
  }
  const unanswered = request.acks === 0;
  if (judgements.length === 0) {
    return {
      frame,
      exchange: unanswered ? undefined : context.rewriter.exchange(Produce.key, version),
    };
  }

  yield* noteEndOffsets(context.gateway, judgements);
  const refusals = applyJudgements(request, version, judged);
  // Only a response shows that the broker authorised the client, and where the records went.
  const needsResponse =
    refusals !== undefined ||
    judgements.some(
      (judgement) => !context.authorised.has(judgement.topic) || hasDeadLetters(judgement),
    );
  if (unanswered && needsResponse) request.acks = 1;
  const changed =
    refusals !== undefined ||
    (unanswered && needsResponse) ||
    judgements.some(({ replacement }) => replacement);
  const sent = changed ? replaceBody(frame, bodyStart, Produce.request, version, request) : frame;
  for (const judgement of judgements) judgement.replacement = undefined;

  if (request.acks !== 0) {
    return { frame: sent, exchange: produceExchange(context, judgements, refusals, unanswered) };
  }
  settleUnanswered(context, judgements);
  return { frame: sent };
}

function* judgeAll(
  context: ProduceContext,
  request: ProduceRequest,
): Work<Map<PartitionData, Judgement>> {
  const judged = new Map<PartitionData, Judgement>();
  // Compression lets a small request hold millions of bad records.
  const { maxBatchBytes } = context.gateway.limits;
  const allowance = { total: maxBatchBytes, used: 0 };
  for (const { name, partitionData } of request.topicData) {
    if (!isConcerned(context.gateway, name)) continue;
    for (const data of partitionData) {
      if (!data.records?.length) continue;
      if (judged.size === MAX_PARTITIONS) {
        throw new ProtocolError(`a Produce request has more than ${MAX_PARTITIONS} partitions`);
      }
      if (judged.size > 0 && sliceIsSpent()) yield breathe;
      const sent = { topic: name, partition: data.index, bytes: data.records, acks: request.acks };
      const judgement = yield* judge(context, sent, allowance);
      allowance.used += judgement.finding?.bytes ?? 0;
      judged.set(data, judgement);
    }
  }
  return judged;
}

/**
 * `replay` must not put a refused record over a later one of its key, and producers' timestamps do
 * not say which is later. So the offset is read now, before this connection can write any more.
 */
function* noteEndOffsets({ quarantine }: Gateway, judgements: readonly Judgement[]): Work<void> {
  const refused = judgements.filter(
    (each) =>
      (each.cut ?? each.finding?.refusal) !== undefined &&
      quarantine.settings.of(each.topic)?.settings?.compacted &&
      hasDeadLetters(each),
  );
  if (refused.length === 0) return;
  const offsets = yield* waitFor(() =>
    Promise.all(refused.map((each) => quarantine.endOffset(each))),
  );
  for (const [at, judgement] of refused.entries()) judgement.endOffset = offsets[at];
}

function applyJudgements(
  request: ProduceRequest,
  version: number,
  judged: ReadonlyMap<PartitionData, Judgement>,
): Refusals | undefined {
  let refusals: Refusals | undefined;
  let idempotent = false;
  for (const [data, { topic, partition, finding, replacement }] of judged) {
    if (replacement) data.records = replacement;
    if (finding?.refusal === undefined) continue;
    (refusals ??= new Map()).set(`${topic}/${partition}`, finding);
    idempotent ||= finding.producer !== undefined || finding.uninspected !== undefined;
  }
  if (refusals === undefined) return undefined;

  // When one partition fails, kafkajs rewinds the sequence numbers of all in the request. The broker
  // would take their next batches for duplicates, and acknowledge them without storing them.
  const refuseAll = idempotent && request.acks !== 0 && version <= KAFKAJS_VERSION;
  for (const { name, partitionData } of request.topicData) {
    for (const data of partitionData) {
      const key = `${name}/${data.index}`;
      if (refuseAll && !refusals.has(key)) refusals.set(key, undefined);
      // By key, since a partition that is named twice gets only one answer.
      if (refusals.has(key)) data.records = NO_RECORDS;
    }
  }
  return refusals;
}

function hasDeadLetters({ finding, cut }: Judgement): boolean {
  return [finding, cut].some((each) =>
    each?.bad.some(({ verdict }) =>
      verdict.violations.some(({ source }) => source.spec.deadLetter),
    ),
  );
}
