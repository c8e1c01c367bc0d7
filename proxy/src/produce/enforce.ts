/** Applies the rules' actions to a batch. The broker gets the batch, a changed copy, or nothing. */
import type { Action } from '@kafka-gatekeeper/crds';
import { WireError } from '@kafka-gatekeeper/wire';
import { isReplay } from '@kafka-gatekeeper/stored';
import type { Work } from '../relay/work.ts';
import { cutRecords, splitResult } from './cut.ts';
import type { BadRecord, BatchResult } from './batch-result.ts';
import { fitMarks, type MarkLimits } from './fit.ts';
import type { BatchPlan, ProduceContext } from './batch-plan.ts';
import { hasMarks } from './mark.ts';
import type { OpenBatch } from './open-batch.ts';
import { describeRecord, rejectedRecords, type RefusedRecord } from './refusal.ts';

/** Kafka allows zstd only from this version of Produce on. */
const FIRST_VERSION_WITH_ZSTD = 7;
const NO_HEADERS = 'old messages cannot be marked';

/** Returns the records that go on to the broker, or undefined if the batch is refused. */
export function* enforce(
  context: ProduceContext,
  plan: BatchPlan,
  sent: OpenBatch,
  acks: number,
): Work<OpenBatch | undefined> {
  const { topic, result } = plan;
  const enforced = result !== undefined && result.validator.strictestAction !== 'Observe';
  if (!enforced && !context.gateway.quarantine.withholding.covers(topic)) return sent;

  let open = sent;
  const refused = result ? refuse(context, result, sent) : [];
  if (result && refused[0]) {
    const mayCut = acks === 0 && !result.producer && refused.length < sent.batch.count;
    if (!mayCut) {
      result.refusal = describeRecord(refused[0]);
      return undefined;
    }
    checkCrc(sent);
    open = yield* cutRecords(
      sent,
      refused.map(({ index }) => index),
    );
    plan.cut = splitResult(result, refused);
  }

  if (open.oldMessages) {
    if (open !== sent) plan.replacement = Buffer.concat(open.oldMessages.map(({ bytes }) => bytes));
    return open;
  }
  const toMark = result?.bad.filter(({ verdict }) => verdict.action !== 'Observe') ?? [];
  if (open === sent && toMark.length === 0 && !hasMarks(open)) return open;
  checkCrc(sent);
  const limits = markLimitsFor(context, topic, sent);
  const { bytes, form } = yield* fitMarks(open, toMark, limits);
  plan.replacement = bytes;
  if (toMark.length > 0) plan.marks = { form, count: toMark.length };
  const originalBytes = sent.batch.bytes.length;
  if (bytes.length > originalBytes && bytes.length <= limits.maxBatchBytes)
    plan.grewFrom = originalBytes;
  return open;
}

/** Returns the bytes of the batch without some of its records. */
export function* batchWithout(
  context: ProduceContext,
  topic: string,
  sent: OpenBatch,
  indexes: readonly number[],
): Work<Buffer> {
  checkCrc(sent);
  const open = yield* cutRecords(sent, indexes);
  if (open.oldMessages) return Buffer.concat(open.oldMessages.map(({ bytes }) => bytes));
  return (yield* fitMarks(open, [], markLimitsFor(context, topic, sent))).bytes;
}

/** Changes each action that cannot be carried out to Reject, and returns all refused records. */
function refuse(context: ProduceContext, result: BatchResult, open: OpenBatch): BadRecord[] {
  const obstacles: Partial<Record<Action, string>> = open.oldMessages
    ? { Mark: NO_HEADERS, Quarantine: NO_HEADERS }
    : { Quarantine: whyNotQuarantined(context, result) };
  for (const [at, bad] of result.bad.entries()) {
    const because = obstacles[bad.verdict.action];
    if (because === undefined) continue;
    const refused: RefusedRecord = {
      ...bad,
      verdict: { ...bad.verdict, action: 'Reject' },
      because,
    };
    result.bad[at] = refused;
  }
  return rejectedRecords(result.bad);
}

function whyNotQuarantined(
  { gateway, header }: ProduceContext,
  { topic, bad }: BatchResult,
): string | undefined {
  if (!bad.some(({ verdict }) => verdict.action === 'Quarantine')) return undefined;
  // The `replay` command would count a quarantined record as delivered, though no consumer sees it.
  if (isReplay(header.clientId)) return 'a replayed record is not quarantined again';
  const obstacle = gateway.quarantine.obstacle(topic);
  return obstacle && `Quarantine acts as Reject here (${obstacle.reason})`;
}

/**
 * Throws if the batch is damaged. A rebuilt batch gets a new CRC, which would hide the damage from
 * the broker.
 */
function checkCrc({ batch }: OpenBatch): void {
  if (!batch.hasValidCrc()) throw new WireError('does not match its checksum');
}

function markLimitsFor(
  { gateway, header }: ProduceContext,
  topic: string,
  { batch }: OpenBatch,
): MarkLimits {
  const { settings } = gateway.quarantine;
  const compression = settings.of(topic)?.settings?.compression;
  const converted = compression === 'zstd' && header.version < FIRST_VERSION_WITH_ZSTD;
  return {
    // If the producer's own batch is already too large, the gateway leaves the refusal to the
    // broker.
    maxBatchBytes: Math.max(settings.maxBatchBytes(topic), batch.bytes.length),
    compression: converted ? undefined : compression,
    keepsFlag: !converted,
  };
}
