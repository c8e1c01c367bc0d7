/** The parts of a record's story that need no more than the record, the rules and the journal. */
import type { RecordView } from '@kafka-gatekeeper/serde';
import { jsonOf, positionInLog, recordId, REPLAY_HEADER } from '@kafka-gatekeeper/stored';
import { VIOLATIONS_HEADER, violationsJson, type ReplayEntry } from '@kafka-gatekeeper/stored';
import type { LogRecord } from './partition-reader.ts';
import type { Query } from './request.ts';
import type { RecordStory } from './schemas.ts';
import { contentsOf } from './show.ts';

export async function judgeToday(
  { rules, topic }: Query,
  view: RecordView,
): Promise<RecordStory['today']> {
  const validator = rules?.forTopic(topic);
  if (validator === undefined) return undefined;
  await validator.prepare?.([view], 'search')?.();
  const { action, owner, violations, unchecked } = validator.validate(view);
  return {
    action,
    owner,
    violations: violations.map(({ rule, check, reason, message }) => ({
      rule,
      check,
      reason,
      message,
    })),
    unchecked: unchecked?.cause,
  };
}

export function marksOn({ view, markedBy }: LogRecord): RecordStory['marks'] {
  const header = view.headers().findLast(({ key }) => key === VIOLATIONS_HEADER);
  const mark = violationsJson.safeParse(header && jsonOf(header)).data;
  // A batch with no room for a header is marked by a bit, which names no violation.
  if (mark === undefined) return markedBy && { action: 'Quarantine', violations: [] };
  const { action, owner, violations = [], omitted } = mark;
  return { action, owner, violations, omitted };
}

/** The ids that the journal may know a record by. The second is that of an unconfirmed letter. */
export function idsOf(record: LogRecord): string[] {
  const { batch, offset, view } = record;
  const index = offset - batch.baseOffset;
  const positions = [positionInLog(batch, index), [undefined, view.timestamp, index]];
  return positions.map((position) => recordId(record, position, contentsOf(view)));
}

/** Any producer can write the replay header, so it counts only if the journal agrees. */
export function entryOfCopy(
  { partition, offset, view, aborted }: LogRecord,
  fates: ReadonlyMap<string, ReplayEntry> | undefined,
): ReplayEntry | undefined {
  const id = view.headers().findLast(({ key }) => key === REPLAY_HEADER)?.value;
  const entry = id ? fates?.get(id.toString()) : undefined;
  if (aborted || entry === undefined || entry.fate === 'discarded') return undefined;
  const { copy } = entry;
  return !copy || (copy.partition === partition && copy.offset === offset) ? entry : undefined;
}
