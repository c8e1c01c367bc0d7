/** From one partition's bytes to what the gateway will do about them. */
import { LimitError, messageOf, WireError, type RecordBatch } from '@kafka-gatekeeper/wire';
import type { Work } from '../relay/work.ts';
import { enforce } from './enforce.ts';
import type { Finding, Producer } from './finding.ts';
import { inspect, type Allowance } from './inspect.ts';
import type { Judgement, ProduceContext } from './judgement.ts';
import { openBatch, type OpenBatch } from './open-batch.ts';

export interface SentBatch {
  readonly topic: string;
  readonly partition: number;
  readonly bytes: Buffer;
  readonly acks: number;
}

export function* judge(
  context: ProduceContext,
  { topic, partition, bytes, acks }: SentBatch,
  allowance: Allowance,
): Work<Judgement> {
  const validator = context.gateway.rules().forTopic(topic);
  const finding: Finding | undefined = validator && {
    topic,
    partition,
    validator,
    valid: new Map(),
    bad: [],
    bytes: 0,
  };
  const judgement: Judgement = { topic, partition, finding, taps: [] };
  try {
    const open = yield* openBatch(bytes, context.gateway.limits);
    if (finding) {
      finding.producer = producerOf(open.batch);
      yield* inspect(finding, open, allowance);
      if (mustWait(context, finding)) return { ...judgement, unprepared: true };
    }
    const forwarded = yield* enforce(context, judgement, open, acks);
    if (forwarded) yield* tap(context, judgement, forwarded, acks);
  } catch (error) {
    if (!(error instanceof WireError)) throw error;
    if (finding) giveUp(finding, error);
  }
  return judgement;
}

export function producerOf(batch: RecordBatch): Producer | undefined {
  if (batch.producerId < 0) return undefined;
  const { producerId: id, producerEpoch: epoch, baseSequence, isTransactional } = batch;
  return { id, epoch, baseSequence, transactional: isTransactional };
}

/** A mark depends on the topic's settings, and so does the dead letter of a refused record. */
function mustWait({ gateway, waitedFor }: ProduceContext, { topic, bad }: Finding): boolean {
  const needsSettings = bad.some(({ verdict: { action, violations } }) =>
    action === 'Reject'
      ? violations.some(({ source }) => source.spec.deadLetter)
      : action !== 'Observe',
  );
  return needsSettings && !waitedFor.has(topic) && !gateway.quarantine.isPrepared(topic);
}

/** Verdicts from a batch that turned out broken are dropped: the batch is counted in their place. */
function giveUp(finding: Finding, error: WireError): void {
  const cause = `the batch ${error.message}`;
  finding.valid.clear();
  finding.shed = undefined;
  finding.bad.length = finding.bytes = 0;
  finding.uninspected = {
    reason: error instanceof LimitError ? 'too_large' : 'undecodable',
    cause,
  };
  if (finding.validator.strictestAction !== 'Observe')
    finding.refusal = `it cannot be checked: ${cause}`;
}

function* tap(
  { gateway, client, header }: ProduceContext,
  judgement: Judgement,
  open: OpenBatch,
  acks: number,
): Work<void> {
  const { topic, partition } = judgement;
  for (const extension of gateway.extensions) {
    if (!extension.tapBatch || !extension.tapsTopic?.(topic)) continue;
    const { batch, records } = open;
    try {
      judgement.taps.push(
        yield* extension.tapBatch({
          client,
          clientId: header.clientId,
          topic,
          partition,
          acks,
          batch,
          records,
        }),
      );
    } catch (error) {
      gateway.log.write(
        'warn',
        { topic, partition, cause: messageOf(error) },
        'could not tap a batch',
      );
    }
  }
}
