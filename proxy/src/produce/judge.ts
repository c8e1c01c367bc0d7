/** From one partition's bytes to what the gateway will do about them. */
import { LimitError, messageOf, WireError, type RequestHeader } from '@kafka-gatekeeper/wire';
import type { AddressRewriter } from '../addressing/rewrite.ts';
import type { Client, ProduceOutcome } from '../extension.ts';
import type { Gateway } from '../gateway.ts';
import type { Work } from '../relay/work.ts';
import type { Finding } from './finding.ts';
import { inspect, type Allowance } from './inspect.ts';
import { mark } from './mark.ts';
import { openBatch, type OpenBatch } from './open-batch.ts';
import { describeRecord, rejectedRecords } from './refusal.ts';

export interface ProduceContext {
  readonly gateway: Gateway;
  readonly client: Client;
  readonly rewriter: AddressRewriter;
  readonly header: RequestHeader;
  /** The topics that the broker has let this connection write to. Only they are counted. */
  readonly authorised: Set<string>;
}

export interface Judgement {
  readonly topic: string;
  readonly partition: number;
  /** Left out where the topic is only tapped. */
  readonly finding?: Finding;
  readonly taps: ((outcome: ProduceOutcome) => void)[];
  /** The batch to send in its place. */
  marked?: Buffer;
}

export function* judge(
  context: ProduceContext,
  topic: string,
  partition: number,
  bytes: Buffer,
  allowance: Allowance,
): Work<Judgement> {
  const validator = context.gateway.rules().forTopic(topic);
  const finding = validator && { topic, partition, validator, valid: new Map(), bad: [], bytes: 0 };
  const judgement: Judgement = { topic, partition, finding, taps: [] };
  try {
    const open = yield* openBatch(bytes, context.gateway.limits);
    if (finding) judgement.marked = yield* enforce(finding, open, allowance);
    if (!judgement.finding?.refusal) yield* tap(context, judgement, open);
  } catch (error) {
    if (!(error instanceof WireError)) throw error;
    if (finding) giveUp(finding, error);
  }
  return judgement;
}

function* enforce(
  finding: Finding,
  open: OpenBatch,
  allowance: Allowance,
): Work<Buffer | undefined> {
  const { batch } = open;
  if (batch.producerId >= 0) {
    const { producerId: id, producerEpoch: epoch, baseSequence, isTransactional } = batch;
    finding.producer = { id, epoch, baseSequence, transactional: isTransactional };
  }
  yield* inspect(finding, open, allowance);
  if (finding.validator.strictestAction === 'Observe') return undefined;

  const [rejected] = rejectedRecords(finding.bad);
  if (rejected) {
    finding.refusal = describeRecord(rejected);
  } else if (open.upgraded) {
    const unmarkable = finding.bad.find(({ verdict }) => verdict.action !== 'Observe');
    if (unmarkable)
      finding.refusal = `old messages cannot be marked, and ${describeRecord(unmarkable)}`;
  } else {
    return yield* mark(open, finding.bad);
  }
  return undefined;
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
