/** The way back: the broker's answer decides what is counted, copied and told to the producer. */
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
import type { Finding } from './finding.ts';
import type { Judgement, ProduceContext } from './judgement.ts';
import { writeRefusal, type PartitionResponse } from './refusal.ts';

/** By `topic/partition`. No finding means that it fails only for the company that it was in. */
export type Refusals = Map<string, Finding | undefined>;

const UNCONFIRMED: ProduceOutcome = { fate: 'unconfirmed', baseOffset: -1 };
const REFUSED: ProduceOutcome = { fate: 'refused', baseOffset: -1 };
const FAILED: ProduceOutcome = { fate: 'failed', baseOffset: -1 };

/** The leader has appended the batch, and it may or may not last. */
const APPENDED = new Set<number>([
  ErrorCode.REQUEST_TIMED_OUT,
  ErrorCode.NOT_ENOUGH_REPLICAS_AFTER_APPEND,
]);

const TOO_LARGE = new Set<number>([ErrorCode.MESSAGE_TOO_LARGE, ErrorCode.RECORD_LIST_TOO_LARGE]);

/** Any other answer comes after the broker's ACL check, for a topic that exists. */
const TURNED_AWAY = new Set<number>([
  ErrorCode.TOPIC_AUTHORIZATION_FAILED,
  ErrorCode.CLUSTER_AUTHORIZATION_FAILED,
  ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED,
  ErrorCode.UNKNOWN_TOPIC_OR_PARTITION,
  ErrorCode.INVALID_TOPIC_EXCEPTION,
]);

export function produceExchange(
  context: ProduceContext,
  judgements: readonly Judgement[],
  refusals: Refusals | undefined,
  clientExpectsNone: boolean,
): Exchange {
  const { version } = context.header;
  return {
    bytes: judgements.reduce((sum, { finding }) => sum + (finding?.bytes ?? 0), 0),
    abandon: () => settleUnanswered(context, judgements),
    respond(frame) {
      const bodyStart = responseBodyStart(frame, Produce, version);
      const response = Produce.response.read(new Reader(frame, bodyStart), version);
      for (const { name, partitionResponses } of response.responses) {
        if (partitionResponses.some(({ errorCode }) => !TURNED_AWAY.has(errorCode)))
          context.authorised.add(name);
      }
      const { outcomes, failure, tooLarge } = readOutcomes(response, refusals);
      const letters: Promise<void>[] = [];
      for (const judgement of judgements) {
        const key = `${judgement.topic}/${judgement.partition}`;
        const bystander = refusals?.has(key) && refusals.get(key) !== judgement.finding;
        const outcome = bystander ? FAILED : (outcomes.get(key) ?? FAILED);
        const written = settle(context, judgement, outcome, true);
        // A stored record is in the log, so nothing waits for its letter. A refused one is not.
        if (written && outcome === REFUSED) letters.push(written);
      }
      if (tooLarge.size > 0) checkMarksFit(context, judgements, tooLarge);
      if (clientExpectsNone) {
        // With acks=0, a closed connection is how a broker says that the metadata is stale.
        if (failure)
          throw new ProtocolError(`it failed a request with acks=0: ${errorName(failure)}`);
        return null;
      }
      const moved = context.rewriter.endpoints(response);
      if (!moved && !refusals) return frame;
      const answer = replaceBody(frame, bodyStart, Produce.response, version, response);
      return letters.length > 0 ? Promise.all(letters).then(() => answer) : answer;
    },
  };
}

/**
 * The topic's limit may be lower than the gateway knew. The producer must not hear of a failure that
 * only the marks caused, so its connection is closed. Its retry is then marked to fit.
 */
function checkMarksFit(
  { gateway }: ProduceContext,
  judgements: readonly Judgement[],
  tooLarge: ReadonlySet<string>,
): void {
  const grown = judgements.filter(
    ({ topic, partition, grewFrom }) =>
      grewFrom !== undefined && tooLarge.has(`${topic}/${partition}`),
  );
  for (const { topic, grewFrom } of grown) gateway.quarantine.settings.lowerLimit(topic, grewFrom!);
  if (grown.length > 0)
    throw new ProtocolError(`it found a marked batch too large for ${grown[0]!.topic}`);
}

export function settleUnanswered(context: ProduceContext, judgements: readonly Judgement[]): void {
  for (const judgement of judgements) {
    void settle(context, judgement, judgement.finding?.refusal ? REFUSED : UNCONFIRMED, false);
  }
}

/** Also writes the gateway's refusals into the response. */
function readOutcomes(
  response: ProduceResponse,
  refusals: Refusals | undefined,
): { outcomes: Map<string, ProduceOutcome>; failure?: number; tooLarge: Set<string> } {
  const tooLarge = new Set<string>();
  const outcomes = new Map<string, ProduceOutcome>();
  let failure: number | undefined;
  for (const { name, partitionResponses } of response.responses) {
    for (const answer of partitionResponses) {
      const key = `${name}/${answer.index}`;
      const outcome = refusals?.has(key) ? refuse(answer, refusals.get(key)) : outcomeOf(answer);
      if (outcome === FAILED) failure = answer.errorCode;
      if (TOO_LARGE.has(answer.errorCode)) tooLarge.add(key);
      outcomes.set(key, outcome);
    }
  }
  return { outcomes, failure, tooLarge };
}

function outcomeOf({ errorCode, baseOffset }: PartitionResponse): ProduceOutcome {
  if (errorCode === ErrorCode.NONE) return { fate: 'stored', baseOffset: Number(baseOffset) };
  return APPENDED.has(errorCode) ? UNCONFIRMED : FAILED;
}

function refuse(answer: PartitionResponse, finding: Finding | undefined): ProduceOutcome {
  // Before v3 a broker accepts an empty batch. Any other answer, such as "not authorised", stands,
  // so that a stranger learns nothing of the rules.
  if (answer.errorCode !== ErrorCode.INVALID_RECORD && answer.errorCode !== ErrorCode.NONE)
    return FAILED;
  writeRefusal(
    answer,
    finding?.refusal ?? 'another batch of the request was refused',
    finding?.bad ?? [],
  );
  return REFUSED;
}

/** Resolves when the batch's dead letters, if it has any, are written or have taken long enough. */
function settle(
  context: ProduceContext,
  { finding, taps, cut, marks, endOffset }: Judgement,
  outcome: ProduceOutcome,
  answered: boolean,
): Promise<void> | undefined {
  const { gateway, client, header, authorised } = context;
  for (const tap of taps) tap(outcome);
  // Otherwise a stranger could page any owner. A real producer retries, and is counted then.
  if (finding === undefined || !authorised.has(finding.topic)) return undefined;
  const { topic, partition, uninspected } = finding;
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
  if (outcome.fate === 'refused' || !gateway.retries.isRetry(finding)) {
    count(context, finding, outcome);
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
  const letters = deadLettersOf(finding, outcome, origin).concat(
    cut ? deadLettersOf(cut, REFUSED, origin) : [],
  );
  if (letters.length === 0) return undefined;
  if (answered) return gateway.deadLetters.write(letters);
  gateway.deadLetters.giveUp(letters, 'the connection ended before the broker answered');
  return undefined;
}

function count(
  { gateway, header }: ProduceContext,
  finding: Finding,
  outcome: ProduceOutcome,
): void {
  gateway.metrics.records.count(finding, outcome.fate === 'refused');
  for (const extension of gateway.extensions)
    extension.counted?.(finding, outcome, header.clientId);
}
