/**
 * Settles the batches of a Produce request: the broker's response decides what is counted, what is
 * copied to dead-letter topics, and what the producer is told.
 */
import { asksForRegistry } from '@kafka-gatekeeper/serde';
import {
  ErrorCode,
  errorName,
  Produce,
  Reader,
  replaceBody,
  responseBodyStart,
  type ProduceResponse,
} from '@kafka-gatekeeper/wire';
import { deadLettersOf } from '../dead-letters/format.ts';
import type { ProduceOutcome } from '../extension.ts';
import { ProtocolError, type Exchange } from '../relay/exchange.ts';
import { noteAuthorised, repeatDenials } from './authorisation.ts';
import type { BadRecord, BatchResult } from './batch-result.ts';
import type { BatchPlan, ProduceContext } from './batch-plan.ts';
import { PartitionMap } from './partition-map.ts';
import { writeRefusal, type PartitionResponse } from './refusal.ts';

const NO_REGISTRY =
  'records look like Avro or Protobuf, and count as malformed: set --schema-registry';

/**
 * The refused batches. Undefined stands for a batch that is refused only because another batch of
 * the request is.
 */
export type Refusals = PartitionMap<BatchResult | undefined>;

const UNCONFIRMED: ProduceOutcome = { fate: 'unconfirmed', baseOffset: -1 };
const REFUSED: ProduceOutcome = { fate: 'refused', baseOffset: -1 };
const FAILED: ProduceOutcome = { fate: 'failed', baseOffset: -1 };

/** With these errors the leader has appended the batch, but may lose it in a leader change. */
const APPENDED = new Set<number>([
  ErrorCode.REQUEST_TIMED_OUT,
  ErrorCode.NOT_ENOUGH_REPLICAS_AFTER_APPEND,
]);

const TOO_LARGE = new Set<number>([ErrorCode.MESSAGE_TOO_LARGE, ErrorCode.RECORD_LIST_TOO_LARGE]);

export function produceExchange(
  context: ProduceContext,
  plans: readonly BatchPlan[],
  refusals: Refusals | undefined,
  clientExpectsNone: boolean,
): Exchange {
  const { version } = context.header;
  return {
    bytes: plans.reduce(
      (sum, { result }) => sum + (result ? result.bytes + result.countOnlyBytes : 0),
      0,
    ),
    abandon: () => settleUnanswered(context, plans),
    respond(frame) {
      const bodyStart = responseBodyStart(frame, Produce, version);
      const response = Produce.response.read(new Reader(frame, bodyStart), version);
      noteAuthorised(context, response);
      const hasDenials = plans.some(({ denial }) => denial !== undefined);
      if (hasDenials) repeatDenials(response, plans);
      const { outcomes, failure, tooLarge } = readOutcomes(response, refusals);
      const letters: Promise<void>[] = [];
      for (const plan of plans) {
        const { topic, partition, result } = plan;
        const refusedForAnother =
          refusals?.has(topic, partition) && refusals.get(topic, partition) !== result;
        const outcome = refusedForAnother ? FAILED : (outcomes.get(topic, partition) ?? FAILED);
        const written = settle(context, plan, outcome, true);
        // The response waits for a refused record's dead letter, as that is the only copy in Kafka.
        if (written && outcome === REFUSED) letters.push(written);
      }
      if (tooLarge) checkMarksFit(context, plans, tooLarge);
      if (clientExpectsNone) {
        // With acks=0, a closed connection is how a broker says that the metadata is stale.
        if (failure)
          throw new ProtocolError(`it failed a request with acks=0: ${errorName(failure)}`);
        return null;
      }
      const addressesChanged = context.rewriter.endpoints(response);
      if (!addressesChanged && !refusals && !hasDenials) return frame;
      const answer = replaceBody(frame, bodyStart, Produce.response, version, response);
      return letters.length > 0 ? Promise.all(letters).then(() => answer) : answer;
    },
  };
}

/**
 * Throws if the broker found a batch too large that had grown by its marks. The topic's limit is
 * then lower than the gateway knew. Producers do not retry that error, so the gateway lowers its
 * own limit and closes the connection. The producer resends, and gets smaller marks.
 */
function checkMarksFit(
  { gateway }: ProduceContext,
  plans: readonly BatchPlan[],
  tooLarge: PartitionMap<true>,
): void {
  const grown = plans.filter(
    ({ topic, partition, grewFrom }) => grewFrom !== undefined && tooLarge.has(topic, partition),
  );
  for (const { topic, grewFrom } of grown) gateway.quarantine.settings.lowerLimit(topic, grewFrom!);
  if (grown.length > 0)
    throw new ProtocolError(`it found a marked batch too large for ${grown[0]!.topic}`);
}

export function settleUnanswered(context: ProduceContext, plans: readonly BatchPlan[]): void {
  for (const plan of plans) {
    void settle(context, plan, plan.result?.refusal ? REFUSED : UNCONFIRMED, false);
  }
}

/** Reads what became of each partition, and writes the gateway's refusals into the response. */
function readOutcomes(
  response: ProduceResponse,
  refusals: Refusals | undefined,
): { outcomes: PartitionMap<ProduceOutcome>; failure?: number; tooLarge?: PartitionMap<true> } {
  const outcomes = new PartitionMap<ProduceOutcome>();
  let tooLarge: PartitionMap<true> | undefined;
  let failure: number | undefined;
  for (const { name, partitionResponses } of response.responses) {
    for (const answer of partitionResponses) {
      const { index } = answer;
      const isRefused = refusals?.has(name, index);
      const outcome = isRefused ? refuse(answer, refusals!.get(name, index)) : outcomeOf(answer);
      if (outcome === FAILED) failure = answer.errorCode;
      if (TOO_LARGE.has(answer.errorCode)) {
        tooLarge ??= new PartitionMap();
        tooLarge.set(name, index, true);
      }
      outcomes.set(name, index, outcome);
    }
  }
  return { outcomes, failure, tooLarge };
}

function outcomeOf({ errorCode, baseOffset }: PartitionResponse): ProduceOutcome {
  if (errorCode === ErrorCode.NONE) return { fate: 'stored', baseOffset: Number(baseOffset) };
  return APPENDED.has(errorCode) ? UNCONFIRMED : FAILED;
}

function refuse(answer: PartitionResponse, result: BatchResult | undefined): ProduceOutcome {
  // The broker got an empty batch, which it accepts before Produce v3 and refuses from then on. Any
  // other answer, such as "not authorised", stands, so that such a client learns nothing of the
  // rules.
  if (answer.errorCode !== ErrorCode.INVALID_RECORD && answer.errorCode !== ErrorCode.NONE)
    return FAILED;
  writeRefusal(
    answer,
    result?.refusal ?? 'another batch of the request was refused',
    result?.bad ?? [],
  );
  return REFUSED;
}

/**
 * Tells the extensions and the metrics what became of a batch, and writes its dead letters. If
 * there are any to write, the promise resolves when they are written or have taken too long.
 */
function settle(
  context: ProduceContext,
  { result, taps, cut, marks, endOffset }: BatchPlan,
  outcome: ProduceOutcome,
  answered: boolean,
): Promise<void> | undefined {
  const { gateway, client, header, authorised } = context;
  for (const tap of taps) tap(outcome);
  // Until the broker has authorised the client, nothing is counted, or anybody could trigger an
  // owner's alert. A real producer retries, and is counted then.
  if (result === undefined || !authorised.has(result.topic)) return undefined;
  const { topic, partition, uninspected } = result;
  if (uninspected) {
    gateway.metrics.records.countUninspected(topic, uninspected.reason);
    const fields = {
      client: client.address,
      topic,
      partition,
      cause: uninspected.cause,
      fate: outcome.fate,
    };
    gateway.log.write('warn', fields, 'could not inspect a batch');
  }
  // A failed batch is not in the log. It is counted if the producer sends it again.
  if (outcome.fate === 'failed') return undefined;
  if (outcome.fate === 'refused' || !gateway.retries.isRetry(result)) {
    count(context, result, outcome);
    if (cut) count(context, cut, REFUSED);
    if (marks && marks.form !== 'full' && outcome.fate !== 'refused') {
      gateway.metrics.shortenedMarks.inc({ topic, form: marks.form }, marks.count);
      gateway.log.write(
        'warn',
        { topic, partition, ...marks },
        'a batch has no room for full marks',
      );
    }
  }
  const origin = { clientId: header.clientId, endOffset };
  let letters = deadLettersOf(result, outcome, origin);
  if (cut) letters = letters.concat(deadLettersOf(cut, REFUSED, origin));
  if (letters.length === 0) return undefined;
  if (answered) return gateway.deadLetters.write(letters);
  gateway.deadLetters.giveUp(letters, 'the connection ended before the broker answered');
  return undefined;
}

function needsRegistry({ verdict }: BadRecord): boolean {
  return verdict.violations.some(({ message }) => asksForRegistry(message));
}

function count(
  { gateway, header }: ProduceContext,
  result: BatchResult,
  outcome: ProduceOutcome,
): void {
  gateway.metrics.recent.add(result);
  if (gateway.schemas === undefined && result.bad.some(needsRegistry)) {
    gateway.log.write('warn', { topic: result.topic }, NO_REGISTRY);
  }
  if (outcome.fate === 'refused') gateway.metrics.records.countRefused(result.topic);
  for (const extension of gateway.extensions) extension.counted?.(result, outcome, header.clientId);
}
