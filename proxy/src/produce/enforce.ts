/** From the verdicts on a batch to what the broker gets: the batch, a changed one, or none. */
import type { Action } from '@kafka-gatekeeper/crds';
import { WireError } from '@kafka-gatekeeper/wire';
import { isReplay } from '../quarantine/replay-client.ts';
import type { Work } from '../relay/work.ts';
import { cutRecords, splitFinding } from './cut.ts';
import type { BadRecord, Finding } from './finding.ts';
import { fitMarks, type Room } from './fit.ts';
import type { Judgement, ProduceContext } from './judgement.ts';
import { hasMarks } from './mark.ts';
import type { OpenBatch } from './open-batch.ts';
import { describeRecord, rejectedRecords, type RefusedRecord } from './refusal.ts';

/** Older requests may not carry zstd. */
const FIRST_VERSION_WITH_ZSTD = 7;
const NO_HEADERS = 'old messages cannot be marked';

/** Returns the records that go on to the broker, or undefined if the batch is refused. */
export function* enforce(
  context: ProduceContext,
  judgement: Judgement,
  sent: OpenBatch,
  acks: number,
): Work<OpenBatch | undefined> {
  const { topic, finding } = judgement;
  const enforced = finding !== undefined && finding.validator.strictestAction !== 'Observe';
  if (!enforced && !context.gateway.quarantine.withholding.covers(topic)) return sent;

  let open = sent;
  const refused = finding ? refuse(context, finding, sent) : [];
  if (finding && refused[0]) {
    const mayCut = acks === 0 && !finding.producer && refused.length < sent.batch.count;
    if (!mayCut) {
      finding.refusal = describeRecord(refused[0]);
      return undefined;
    }
    checkIntact(sent);
    open = yield* cutRecords(sent, refused);
    judgement.cut = splitFinding(finding, refused);
  }

  if (open.oldMessages) {
    if (open !== sent)
      judgement.replacement = Buffer.concat(open.oldMessages.map(({ bytes }) => bytes));
    return open;
  }
  const toMark = finding?.bad.filter(({ verdict }) => verdict.action !== 'Observe') ?? [];
  if (open === sent && toMark.length === 0 && !hasMarks(open)) return open;
  checkIntact(sent);
  const room = roomFor(context, topic, sent);
  const { bytes, form } = yield* fitMarks(open, toMark, room);
  judgement.replacement = bytes;
  if (toMark.length > 0) judgement.marks = { form, count: toMark.length };
  const originalBytes = sent.batch.bytes.length;
  if (bytes.length > originalBytes && bytes.length <= room.maxBatchBytes)
    judgement.grewFrom = originalBytes;
  return open;
}

/** Turns each action that cannot be carried out into Reject. Returns all the records that are refused. */
function refuse(context: ProduceContext, finding: Finding, open: OpenBatch): BadRecord[] {
  const obstacles: Partial<Record<Action, string>> = open.oldMessages
    ? { Mark: NO_HEADERS, Quarantine: NO_HEADERS }
    : { Quarantine: whyNotQuarantined(context, finding) };
  for (const [at, bad] of finding.bad.entries()) {
    const because = obstacles[bad.verdict.action];
    if (because === undefined) continue;
    const refused: RefusedRecord = {
      ...bad,
      verdict: { ...bad.verdict, action: 'Reject' },
      because,
    };
    finding.bad[at] = refused;
  }
  return rejectedRecords(finding.bad);
}

function whyNotQuarantined(
  { gateway, header }: ProduceContext,
  { topic, bad }: Finding,
): string | undefined {
  if (!bad.some(({ verdict }) => verdict.action === 'Quarantine')) return undefined;
  // Otherwise `replay` would take a record for delivered that is withheld once more.
  if (isReplay(header.clientId)) return 'a replayed record is not quarantined again';
  const obstacle = gateway.quarantine.obstacle(topic);
  return obstacle && `Quarantine acts as Reject here (${obstacle.reason})`;
}

/** A new checksum must not hide damage that the old one would have shown to the broker. */
function checkIntact({ batch }: OpenBatch): void {
  if (!batch.hasValidCrc()) throw new WireError('does not match its checksum');
}

function roomFor({ gateway, header }: ProduceContext, topic: string, { batch }: OpenBatch): Room {
  const { settings } = gateway.quarantine;
  const compression = settings.of(topic)?.settings?.compression;
  const converted = compression === 'zstd' && header.version < FIRST_VERSION_WITH_ZSTD;
  return {
    // A batch that is too large as it came is the broker's to refuse.
    maxBatchBytes: Math.max(settings.maxBatchBytes(topic), batch.bytes.length),
    compression: converted ? undefined : compression,
    keepsFlag: !converted,
  };
}
