/** Opens one partition's batch, validates its records and plans what the broker gets. */
import { VerdictCounts, type TopicValidator } from '@kafka-gatekeeper/rules';
import { LimitError, messageOf, WireError } from '@kafka-gatekeeper/wire';
import type { Work } from '../relay/work.ts';
import { NO_RECORDS } from './authorisation.ts';
import type { BatchPlan, BatchWait, ProduceContext } from './batch-plan.ts';
import { batchWithout, enforce } from './enforce.ts';
import type { BatchResult } from './batch-result.ts';
import { inspect, type VerdictBudget } from './inspect.ts';
import { producerOf } from './producer.ts';
import { openBatch, type OpenBatch } from './open-batch.ts';
import { rejectedRecords } from './refusal.ts';

export interface SentBatch {
  readonly topic: string;
  readonly partition: number;
  readonly bytes: Buffer;
  readonly acks: number;
}

export function* checkBatch(
  context: ProduceContext,
  sent: SentBatch,
  budget: VerdictBudget,
): Work<BatchPlan> {
  const { topic, partition, bytes, acks } = sent;
  const { gateway, client, waits } = context;
  const rules = gateway.rules();
  const validator = rules.forTopic(topic);
  const result = validator && emptyResult(topic, partition, validator);
  const plan: BatchPlan = { topic, partition, result, taps: [] };
  try {
    const open = yield* openBatch(bytes, gateway.limits);
    if (result) {
      result.producer = producerOf(open.batch);
      const fetch = waits.forSchemas(rules, result.validator, client, open);
      if (fetch) return waitIfAuthorised(context, sent, { fetch });
      yield* inspect(result, open, budget);
      const { lacking } = result;
      if (lacking && !isRefusedAnyway(result, acks)) {
        if (context.schemaWait?.hasGivenUp && context.authorised.has(topic))
          return yield* dropUnchecked(context, sent, open, result, budget);
        const hold = { topic, rules, cause: lacking.cause, queries: lacking.queries };
        return waitIfAuthorised(context, sent, { hold });
      }
      const topicSettings = needsTopicSettings(result) && waits.forTopic(gateway.quarantine, topic);
      if (topicSettings) return { ...plan, wait: { topicSettings } };
    }
    const forwarded = yield* enforce(context, plan, open, acks);
    if (forwarded) yield* showToExtensions(context, plan, forwarded, acks);
  } catch (error) {
    if (!(error instanceof WireError)) throw error;
    if (result) markUninspected(result, error);
  }
  return plan;
}

function waitIfAuthorised(
  { authorised, waits }: ProduceContext,
  { topic, partition }: SentBatch,
  wait: BatchWait,
): BatchPlan {
  const plan = { topic, partition, taps: [] };
  if (authorised.has(topic)) return { ...plan, wait };
  const denial = waits.denials?.get(topic, partition);
  if (denial === undefined) return { ...plan, wait: { authorisation: true } };
  return { ...plan, denial, replacement: NO_RECORDS };
}

/** Plans a batch with acks=0 that was held in vain. The records that can be checked still go on. */
function* dropUnchecked(
  context: ProduceContext,
  sent: SentBatch,
  open: OpenBatch,
  result: BatchResult,
  budget: VerdictBudget,
): Work<BatchPlan> {
  const { topic, partition } = sent;
  const { cause, indexes } = result.lacking!;
  const { count } = open.batch;
  // A batch with sequence numbers cannot be made shorter.
  if (indexes.length === count || result.producer) {
    result.refusal = `it cannot be checked: ${cause}`;
    return { topic, partition, result, taps: [], lost: { records: count, cause } };
  }
  const bytes = yield* batchWithout(context, topic, open, indexes);
  const plan = yield* checkBatch(context, { ...sent, bytes }, budget);
  plan.replacement ??= bytes;
  plan.lost = { records: indexes.length + (plan.lost?.records ?? 0), cause };
  return plan;
}

function emptyResult(topic: string, partition: number, validator: TopicValidator): BatchResult {
  return {
    topic,
    partition,
    validator,
    counts: new VerdictCounts(),
    bad: [],
    bytes: 0,
    countOnlyBytes: 0,
  };
}

/**
 * Whether no answer of the registry could save the batch. With acks=0, only the rejected records are
 * cut out, so the others must still be checked.
 */
function isRefusedAnyway({ bad }: BatchResult, acks: number): boolean {
  return acks !== 0 && rejectedRecords(bad).length > 0;
}

/**
 * Whether the batch's bad records cannot be handled without the topic's settings. A mark must fit
 * the topic's size limit and codec, and a refused record's dead letter depends on whether the topic
 * is compacted.
 */
function needsTopicSettings({ bad }: BatchResult): boolean {
  return bad.some(({ verdict: { action, violations } }) => {
    if (action === 'Reject') return violations.some(({ source }) => source.spec.deadLetter);
    return action !== 'Observe';
  });
}

/**
 * Discards the results for a batch that cannot be read to its end, and counts it as uninspected.
 * The batch is refused unless all the topic's rules only observe.
 */
function markUninspected(result: BatchResult, error: WireError): void {
  const cause = `the batch ${error.message}`;
  const reason = error instanceof LimitError ? 'too_large' : 'undecodable';
  result.counts = new VerdictCounts();
  result.bad.length = 0;
  result.bytes = 0;
  result.countOnlyBytes = 0;
  result.uninspected = { reason, cause };
  if (result.validator.strictestAction !== 'Observe') {
    result.refusal = `it cannot be checked: ${cause}`;
  }
}

function* showToExtensions(
  { gateway, client, header: { clientId } }: ProduceContext,
  { topic, partition, taps, result }: BatchPlan,
  { batch, records }: OpenBatch,
  acks: number,
): Work<void> {
  for (const extension of gateway.extensions) {
    if (!extension.tapBatch || !extension.tapsTopic?.(topic)) continue;
    const marked = result?.bad.filter(({ verdict }) => verdict.action === 'Quarantine') ?? [];
    const quarantined = marked.map(({ index }) => index);
    const produced = { client, clientId, topic, partition, acks, batch, records, quarantined };
    try {
      taps.push(yield* extension.tapBatch(produced));
    } catch (error) {
      const fields = { topic, partition, cause: messageOf(error) };
      gateway.log.write('warn', fields, 'could not tap a batch');
    }
  }
}
