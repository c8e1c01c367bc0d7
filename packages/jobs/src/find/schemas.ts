/** What a search and a trace return. Every time is in milliseconds since the epoch. */
import { z } from 'zod';
import { CATEGORIES } from '@kafka-gatekeeper/ledger/view';
import { FATES } from '@kafka-gatekeeper/stored';

const shownBytes = z.object({
  encoding: z.enum(['json', 'text', 'base64']),
  text: z.string().describe('JSON stays text, so that a number keeps every digit.'),
  problem: z.string().optional().describe('Why the bytes could not be decoded.'),
  truncated: z.literal(true).optional().describe('`text` is only the start.'),
});

const recordState = z.enum([
  'stored',
  'withheld',
  'released',
  'marked',
  'aborted',
  'refused',
  'unconfirmed',
]);

export const foundRecord = z.object({
  partition: z.int().optional().describe('Absent for a record of a file.'),
  offset: z.int().nullable().optional().describe('Null if the record has no place in the log.'),
  line: z.int().optional().describe('Only for a record of a file.'),
  timestamp: z.number().describe('-1 if the record has none.'),
  state: recordState
    .optional()
    .describe('`marked` has a quarantine mark, and the quarantine log could not be read.'),
  letter: z
    .object({ id: z.string(), topic: z.string(), partition: z.int(), offset: z.int() })
    .optional()
    .describe('Set if the record exists only as this dead letter.'),
  key: shownBytes.nullable(),
  headers: z.array(z.object({ key: z.string(), value: shownBytes.nullable() })),
  value: shownBytes.nullable(),
});

const searchSummary = z.object({
  scanned: z.int().describe('Records read.'),
  tested: z.int().describe('Records that the caller may see, and that the filter was tried on.'),
  matched: z.int(),
  failed: z.int().describe('Tested records on which the expression failed. They are no match.'),
  failure: z.string().optional().describe('Why it first failed.'),
  undecoded: z.int().describe('Tested records that could not be decoded, and so may be matches.'),
  undecodedCause: z.string().optional(),
  stoppedBy: z.enum(['end', 'matches', 'records', 'bytes', 'time', 'cancelled']),
  cursor: z.string().optional().describe('Repeat the search with this, to read the rest.'),
  exhaustive: z.boolean().describe('Only if this is true does no match mean that there is none.'),
  notes: z.array(z.string()).describe('What the search did not cover, as sentences to show.'),
});

export const searchResult = searchSummary.extend({ records: z.array(foundRecord) });

/** The audit's categories, and the answers for a record that no range of the audit speaks for. */
const groupVerdict = z.enum([
  ...CATEGORIES,
  'withheld',
  'refused',
  'aborted',
  'before-start',
  'unrecorded',
  'not-audited',
]);

const verdicts = z.object({
  groups: z.record(z.string(), groupVerdict).describe('The verdict of each group, at this offset.'),
  reasons: z.record(z.string(), z.string()).describe('By group, the reason for its verdict.'),
});

const violation = z.object({
  rule: z.string(),
  check: z.string(),
  reason: z.string(),
  message: z.string().optional(),
});

const judgement = z.object({
  action: z.string().optional(),
  owner: z.string().optional(),
  violations: z.array(violation),
  omitted: z.int().optional(),
});

export const reached = z.enum(['yes', 'no', 'pending', 'unknown']);

export const recordStory = foundRecord.extend({
  reached: z
    .record(z.string(), reached)
    .describe('By group, whether it was sent the record or its replayed copy.'),
  ...verdicts.shape,
  marks: judgement.optional().describe('What its violations header or its dead letter says.'),
  today: judgement
    .extend({ unchecked: z.string().optional() })
    .optional()
    .describe('What the given rules say now.'),
  fate: z
    .object({
      kind: z.enum(FATES),
      time: z.number().optional(),
      by: z.string().optional(),
      reason: z.string().optional(),
    })
    .optional(),
  copy: verdicts
    .extend({ partition: z.int(), offset: z.int() })
    .optional()
    .describe('Where the record was replayed to, and the verdicts there.'),
  original: z
    .object({
      repaired: z.boolean(),
      partition: z.int().optional(),
      offset: z.int().nullable().optional(),
    })
    .optional()
    .describe('Set if this record is a replayed copy.'),
});

export type ShownBytes = z.infer<typeof shownBytes>;
export type RecordState = z.infer<typeof recordState>;
export type FoundRecord = z.infer<typeof foundRecord>;
export type SearchSummary = z.infer<typeof searchSummary>;
export type SearchResult = z.infer<typeof searchResult>;
export type GroupVerdict = z.infer<typeof groupVerdict>;
export type GroupVerdicts = z.infer<typeof verdicts>;
export type RecordStory = z.infer<typeof recordStory>;
export type Reached = z.infer<typeof reached>;
