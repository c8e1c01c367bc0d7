/** Opens one partition's batch, validates its records and plans what the broker gets. */
import { VerdictCounts, type TopicValidator } from '@kafka-gatekeeper/rules';
import { LimitError, messageOf, WireError } from '@kafka-gatekeeper/wire';
import type { Work } from '../relay/work.ts';
import type { BatchPlan, ProduceContext } from './batch-plan.ts';
import { enforce } from './enforce.ts';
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
  { topic, partition, bytes, acks }: SentBatch,
  budget: VerdictBudget,
): Work<BatchPlan> {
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
      if (fetch) return { ...plan, wait: { fetch } };
      yield* inspect(result, open, budget);
      const { lacking } = result;
      if (lacking && !isRefusedAnyway(result, acks)) {
        const hold = { ...lacking, topic, rules };
        if (!context.schemaWait?.hasGivenUp) return { ...plan, wait: { hold } };
        result.refusal = `it cannot be checked: ${lacking.cause}`;
        return { ...plan, lost: { records: open.batch.count, cause: lacking.cause } };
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
  { topic, partition, taps }: BatchPlan,
  { batch, records }: OpenBatch,
  acks: number,
): Work<void> {
  for (const extension of gateway.extensions) {
    if (!extension.tapBatch || !extension.tapsTopic?.(topic)) continue;
    const produced = { client, clientId, topic, partition, acks, batch, records };
    try {
      taps.push(yield* extension.tapBatch(produced));
    } catch (error) {
      const fields = { topic, partition, cause: messageOf(error) };
      gateway.log.write('warn', fields, 'could not tap a batch');
    }
  }
}
