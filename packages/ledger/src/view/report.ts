/** The report for a period as the API shows it. It counts records, where other views count offsets. */
import { z } from 'zod';
import { finding, unverifiableRanges } from './schemas.ts';

const time = z.union([z.iso.date(), z.iso.datetime({ offset: true })], {
  error: 'must be a day such as 2026-03-01, or a time such as 2026-03-01T09:30:00Z',
});

export const reportFilter = z.object({
  month: z
    .string()
    .regex(/^\d{4}-(0[1-9]|1[0-2])$/, 'must be a month such as 2026-11')
    .optional()
    .describe('A month in UTC, in place of `since` and `until`.'),
  since: time.optional().describe('Widened to the start of its UTC day.'),
  until: time.optional().describe('Exclusive, and widened to a UTC midnight. By default, now.'),
  topic: z.string().optional(),
  group: z.string().optional(),
});

/** How long the command and the page wait for a report. */
export const REPORT_TIMEOUT_MS = 300_000;

/** What can become of a record, for one group. Each record has exactly one of these. */
export const OUTCOME_TITLES = {
  complete: 'Complete',
  quarantined: 'Quarantined',
  skipped: 'Skipped',
  lost: 'Lost',
  unverifiable: 'Unverifiable',
  corrupt: 'Corrupt',
  delivered: 'Delivered',
  pending: 'Pending',
  earlierMethod: 'Earlier method',
  beforeStart: 'Before start',
  notAudited: 'Not audited',
  noEvidence: 'No evidence',
} as const;

export type RecordOutcome = keyof typeof OUTCOME_TITLES;
export const RECORD_OUTCOMES = Object.keys(OUTCOME_TITLES) as RecordOutcome[];

const groupReport = z.object({
  group: z.string(),
  required: z.boolean(),
  records: z
    .record(z.enum(RECORD_OUTCOMES), z.int())
    .describe("These add up to the topic's `produced` and `copies`."),
  unacknowledged: z
    .int()
    .describe('Skipped, lost, corrupt or unverifiable offsets that nobody has acknowledged.'),
});

const topicReport = z.object({
  topic: z.string(),
  owner: z.string(),
  produced: z.int().describe('Records that producers wrote and did not abort.'),
  copies: z.int().describe('Records that `replay` wrote in the period.'),
  quarantined: z.int(),
  replayed: z.int().nullable().describe('Of the quarantined, to this day. Null if not known.'),
  discarded: z.int().nullable().describe('Of the quarantined, to this day. Null if not known.'),
  uncounted: z
    .int()
    .describe('Offsets that the auditor has not read. Each stands for one record in `produced`.'),
  nonRecords: z.int().describe('Transaction markers and aborted records, which count nowhere.'),
  groups: z.array(groupReport),
});

const evidenceGap = z.object({
  topic: z.string().nullable().describe('Null if the gap is in every topic.'),
  from: z.iso.date(),
  to: z.iso.date().describe('The last day of the gap.'),
  cause: z.enum([
    'expired',
    'before-history',
    'no-history',
    'damaged',
    'not-audited',
    'first-day',
    'last-day',
    'future',
  ]),
});

export const rangeAcknowledgement = unverifiableRanges.extend({
  by: z.string(),
  at: z.int(),
  note: z.string(),
});

export const periodReport = z.object({
  from: z.iso.date().describe('The first UTC day.'),
  to: z.iso.date().describe('The last UTC day.'),
  madeAt: z.int(),
  final: z.boolean().describe('Whether the history has stopped correcting these days.'),
  accountedFor: z.boolean().describe('True if `objections` is empty.'),
  acknowledged: z
    .boolean()
    .describe('There are objections, but only to records that someone has acknowledged.'),
  objections: z.array(z.string()).describe('Why not everything is accounted for.'),
  notes: z.array(z.string()),
  gaps: z.array(evidenceGap).describe('The parts of the period for which there is no evidence.'),
  topics: z.array(topicReport),
  findings: z.array(finding),
  acknowledgedRanges: z.array(rangeAcknowledgement),
});

export type ReportFilter = z.infer<typeof reportFilter>;
export type GroupReport = z.infer<typeof groupReport>;
export type TopicReport = z.infer<typeof topicReport>;
export type EvidenceGap = z.infer<typeof evidenceGap>;
export type RangeAcknowledgement = z.infer<typeof rangeAcknowledgement>;
export type PeriodReport = z.infer<typeof periodReport>;

const GAP_CAUSES: Record<EvidenceGap['cause'], string> = {
  expired: 'the history is kept for 13 months',
  'before-history': 'the history had not begun',
  'no-history': 'no auditor kept the history',
  damaged: 'a stored record of the history is damaged',
  'not-audited': 'the topic was not audited',
  'first-day': "the topic's first day could not be told from its earlier records",
  'last-day': 'the end of that day has not been recorded',
  future: 'that is in the future',
};

/** The quarantined records that were neither replayed nor discarded. Zero if that is not known. */
export function waitingIn({ quarantined, replayed, discarded }: TopicReport): number {
  return replayed === null || discarded === null
    ? 0
    : Math.max(0, quarantined - replayed - discarded);
}

export function describeConclusion({ accountedFor, acknowledged, topics }: PeriodReport): string {
  const waiting = topics.reduce((sum, topic) => sum + waitingIn(topic), 0);
  if (accountedFor && waiting > 0)
    return `Everything is accounted for. Still in quarantine, and with no consumer: ${waiting}.`;
  if (accountedFor) return 'Everything is accounted for.';
  return acknowledged
    ? 'Some records are not known to have arrived, and all of those have been acknowledged.'
    : 'Not everything is accounted for.';
}

export function describeDays({ from, to }: { from: string; to: string }): string {
  return from === to ? from : `${from} to ${to}`;
}

export function describeGap(gap: EvidenceGap): string {
  const subject = gap.topic === null ? '' : `${gap.topic} on `;
  return `No evidence for ${subject}${describeDays(gap)}: ${GAP_CAUSES[gap.cause]}.`;
}

/** A group's sum, such as `1000 produced + 3 replayed copies = 998 complete + 5 quarantined`. */
export function describeSum({ produced, copies }: TopicReport, { records }: GroupReport): string {
  const replayed = `${copies} replayed ${copies === 1 ? 'copy' : 'copies'}`;
  const written = copies > 0 ? `${produced} produced + ${replayed}` : `${produced} produced`;
  const terms = RECORD_OUTCOMES.filter((name) => name === 'complete' || records[name] > 0).map(
    (name) => `${records[name]} ${OUTCOME_TITLES[name].toLowerCase()}`,
  );
  return `${written} = ${terms.join(' + ')}`;
}
