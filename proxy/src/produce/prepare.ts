/** Checks each batch of a Produce request, and builds the request that the broker gets. */
import { Produce, Reader, replaceBody, type ProduceRequest } from '@kafka-gatekeeper/wire';
import type { Gateway } from '../gateway.ts';
import { ProtocolError, type Forward, type Prepared } from '../relay/exchange.ts';
import { yieldToOthers, runOnFrame, sliceIsSpent, waitFor, type Work } from '../relay/work.ts';
import { askToAuthorise, NO_RECORDS, type Partition } from './authorisation.ts';
import type { BatchPlan, BatchWait, ProduceContext } from './batch-plan.ts';
import { checkBatch } from './check-batch.ts';
import { VerdictBudget } from './inspect.ts';
import { countLost } from './lost-records.ts';
import { PartitionMap } from './partition-map.ts';
import { SchemaWait } from './schema-wait.ts';
import { produceExchange, settleUnanswered, type Refusals } from './settle.ts';

type PartitionData = ProduceRequest['topicData'][number]['partitionData'][number];

/** The newest version of Produce that kafkajs sends. */
const KAFKAJS_VERSION = 7;
const MAX_PARTITIONS = 20_000;

/** A request that must be checked again after waiting for something, such as a schema. */
interface Postponed {
  readonly frame: Buffer;
  readonly acks: number;
  readonly timeoutMs: number;
  readonly waiting: readonly (BatchWait & Partition)[];
}

/** Whether a rule, a quarantine or an extension needs the batches that are produced to a topic. */
export function readsTopic({ extensions, rules, quarantine }: Gateway, topic: string): boolean {
  return (
    rules().forTopic(topic) !== undefined ||
    quarantine.withholding.covers(topic) ||
    extensions.some((each) => each.tapsTopic?.(topic))
  );
}

export function prepareProduce(
  context: ProduceContext,
  frame: Buffer,
  borrowed: boolean,
): Prepared {
  const prepared = prepareOrWait(context, frame, borrowed);
  return prepared instanceof Promise ? prepared.finally(() => context.schemaWait?.end()) : prepared;
}

function prepareOrWait(context: ProduceContext, frame: Buffer, borrowed: boolean): Prepared {
  const complete = (attempt: Forward | Postponed): Prepared => {
    if (!('waiting' in attempt)) return attempt;
    return waitOut(context, attempt).then((kept) => kept && prepareOrWait(context, kept, false));
  };
  const attempt = runOnFrame(frame, borrowed, (bytes) => prepareOnce(context, bytes, borrowed));
  return attempt instanceof Promise ? attempt.then(complete) : complete(attempt);
}

/**
 * Resolves to the frame that is to be checked again, unless the request is dropped. No decompressed
 * batch is kept meanwhile, and the session handles no further request, which keeps the order.
 */
function waitOut(
  context: ProduceContext,
  { frame, acks, timeoutMs, waiting }: Postponed,
): Promise<Buffer | undefined> {
  const unauthorised = waiting.filter(({ authorisation }) => authorisation);
  if (unauthorised.length > 0) {
    const asked = askToAuthorise(context, unauthorised, timeoutMs);
    return asked.then((isAnswered) => (isAnswered ? frame : undefined));
  }
  const steps = waiting.flatMap(({ fetch, topicSettings }) => fetch ?? topicSettings ?? []);
  const needsSchemas = waiting.some(({ fetch, hold }) => fetch ?? hold);
  if (needsSchemas) context.schemaWait ??= new SchemaWait(context, { acks, timeoutMs });
  const { schemaWait } = context;
  if (steps.length === 0) return schemaWait!.hold(frame, waiting[0]!.hold!);
  const done = Promise.all(steps.map((step) => step()));
  return schemaWait ? schemaWait.fetch(frame, done) : done.then(() => frame);
}

function* prepareOnce(
  context: ProduceContext,
  frame: Buffer,
  borrowed: boolean,
): Work<Forward | Postponed> {
  const { version, bodyStart } = context.header;
  const request = Produce.request.read(new Reader(frame, bodyStart), version);
  const planned = yield* checkBatches(context, request);
  const plans = [...planned.values()];
  if (plans.some(({ wait }) => wait)) {
    const { acks, timeoutMs } = request;
    const waiting = plans.flatMap(({ topic, partition, wait }) =>
      wait ? { topic, partition, ...wait } : [],
    );
    return { frame: borrowed ? Buffer.from(frame) : frame, acks, timeoutMs, waiting };
  }
  const clientExpectsNone = request.acks === 0;
  if (plans.length === 0) {
    if (clientExpectsNone) return { frame };
    return { frame, exchange: context.rewriter.exchange(Produce.key, version) };
  }

  if (plans.some(hasRefusedRecords)) yield* readEndOffsets(context.gateway, plans);
  for (const { topic, lost } of plans) if (lost) countLost(context, { topic, ...lost });
  const refusals = applyPlans(request, version, planned);
  const raisesAcks = clientExpectsNone && (refusals !== undefined || needsResponse(context, plans));
  if (raisesAcks) request.acks = 1;
  const changed = refusals !== undefined || raisesAcks || plans.some((plan) => plan.replacement);
  const sent = changed ? replaceBody(frame, bodyStart, Produce.request, version, request) : frame;
  // The plans live until the broker answers, and need not keep the batches in memory.
  for (const plan of plans) plan.replacement = undefined;

  if (request.acks === 0) {
    settleUnanswered(context, plans);
    return { frame: sent };
  }
  return { frame: sent, exchange: produceExchange(context, plans, refusals, clientExpectsNone) };
}

/**
 * Whether an acks=0 request needs a response from the broker. Only a response shows that the client
 * is authorised, and gives a dead letter its offset.
 */
function needsResponse({ authorised }: ProduceContext, plans: readonly BatchPlan[]): boolean {
  return plans.some((plan) => !authorised.has(plan.topic) || hasDeadLetters(plan));
}

function* checkBatches(
  context: ProduceContext,
  { topicData, acks }: ProduceRequest,
): Work<Map<PartitionData, BatchPlan>> {
  const planned = new Map<PartitionData, BatchPlan>();
  // The memory for violations is limited, since a small compressed request can hold millions.
  const budget = new VerdictBudget(context.gateway.limits.maxBatchBytes);
  for (const { name: topic, partitionData } of topicData) {
    const isRead = readsTopic(context.gateway, topic);
    for (const data of partitionData) {
      if (!isRead || !data.records?.length) continue;
      if (planned.size === MAX_PARTITIONS) {
        throw new ProtocolError(`a Produce request has more than ${MAX_PARTITIONS} partitions`);
      }
      if (planned.size > 0 && sliceIsSpent()) yield yieldToOthers;
      const sent = { topic, partition: data.index, bytes: data.records, acks };
      const plan = yield* checkBatch(context, sent, budget);
      if (plan.result) budget.charge(plan.result);
      planned.set(data, plan);
    }
  }
  return planned;
}

/**
 * On a compacted topic, `replay` must not write a refused record over a later record with the same
 * key. Producers' timestamps do not show which is later, so the partition's end offset is read now,
 * before this connection can write any more.
 */
function* readEndOffsets({ quarantine }: Gateway, plans: readonly BatchPlan[]): Work<void> {
  const refused = plans.filter((plan) => {
    if (!hasRefusedRecords(plan)) return false;
    return quarantine.settings.of(plan.topic)?.settings?.compacted && hasDeadLetters(plan);
  });
  if (refused.length === 0) return;
  const offsets = yield* waitFor(() =>
    Promise.all(refused.map((plan) => quarantine.endOffset(plan))),
  );
  for (const [index, plan] of refused.entries()) plan.endOffset = offsets[index];
}

/**
 * Puts the marked batches into the request, and empties the refused ones. The broker answers those
 * too, so a refusal keeps its place among the connection's responses.
 */
function applyPlans(
  request: ProduceRequest,
  version: number,
  planned: ReadonlyMap<PartitionData, BatchPlan>,
): Refusals | undefined {
  let refusals: Refusals | undefined;
  let mayBeIdempotent = false;
  for (const [data, { topic, partition, result, replacement }] of planned) {
    if (replacement) data.records = replacement;
    if (result?.refusal === undefined) continue;
    refusals ??= new PartitionMap();
    refusals.set(topic, partition, result);
    const mayBeUnread = result.uninspected && result.uninspected.reason !== 'schema_unavailable';
    if (result.producer || mayBeUnread) mayBeIdempotent = true;
  }
  if (refusals === undefined) return undefined;

  // When one partition fails, kafkajs rewinds the sequence numbers of all partitions in the
  // request. The broker would take their next batches for duplicates, and acknowledge them without
  // storing them. So the whole request is refused.
  const refuseAll = mayBeIdempotent && request.acks !== 0 && version <= KAFKAJS_VERSION;
  for (const { name, partitionData } of request.topicData) {
    for (const data of partitionData) {
      if (refuseAll && !refusals.has(name, data.index)) refusals.set(name, data.index, undefined);
      // A partition that is named twice gets only one answer, so both of its batches are emptied.
      if (refusals.has(name, data.index)) data.records = NO_RECORDS;
    }
  }
  return refusals;
}

function hasRefusedRecords({ result, cut }: BatchPlan): boolean {
  return cut !== undefined || result?.refusal !== undefined;
}

function hasDeadLetters({ result, cut }: BatchPlan): boolean {
  return [result, cut].some((each) =>
    each?.bad.some(({ verdict }) =>
      verdict.violations.some(({ source }) => source.spec.deadLetter),
    ),
  );
}
