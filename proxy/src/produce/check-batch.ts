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

export interface SentBatch {
  readonly topic: string;
  readonly partition: number;
  /** The batch's position among all the partitions of its request. */
  readonly position: number;
  readonly bytes: Buffer;
  readonly acks: number;
}

export function* checkBatch(
  context: ProduceContext,
  { topic, partition, position, bytes, acks }: SentBatch,
  budget: VerdictBudget,
): Work<BatchPlan> {
  const { gateway, waits } = context;
  const rules = gateway.rules();
  const validator = rules.forTopic(topic);
  const result = validator && emptyResult(topic, partition, validator);
  const plan: BatchPlan = { topic, partition, result, taps: [] };
  try {
    const open = yield* openBatch(bytes, gateway.limits);
    if (result) {
      result.producer = producerOf(open.batch);
      const decoderStep = waits.forDecoder(rules, result.validator, position, open);
      if (decoderStep) return { ...plan, slowStep: decoderStep };
      // Kafka can store a batch that the decoder cannot read, so the audit must still see it.
      const decoderFailure = waits.decoderFailure(rules, position);
      if (decoderFailure) markUninspected(result, decoderFailure);
      else yield* inspect(result, open, budget);
      if (result.refusal !== undefined) return plan;
      const topicStep = needsTopicSettings(result) && waits.forTopic(gateway.quarantine, topic);
      if (topicStep) return { ...plan, slowStep: topicStep };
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
