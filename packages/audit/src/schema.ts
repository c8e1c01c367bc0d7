/** The messages of the report topic. Readers ignore fields that they do not know. */
import { z } from 'zod';
import { flag, name, natural, summary } from './fields.ts';
import { addSummaries, FORMAT_VERSION, SUMMARY_MODULUS } from './format.ts';
import { client, partitionTraffic } from './traffic.ts';

const envelope = z.object({
  version: z.literal([1, FORMAT_VERSION]),
  guid: name.describe('Unique to this report.'),
  time: natural.describe('Milliseconds since 1970, when the first thing reported was seen.'),
  host: name,
  facility: name.describe('The zone or data centre. May be empty.'),
  incarnation: name.min(1).describe('Unique to one run of one reporter.'),
  sequence: natural.describe(
    'Rises within a report partition. A proxy counts from 0, with no gap.',
  ),
});

const aboutPartition = envelope.extend({
  topic: z.string().min(1).max(249),
  topic_id: z.string().max(36).optional().describe('Unpadded base64url, as Kafka prints it.'),
  partition: natural,
});

const identity = {
  client: name.describe('The client id.'),
  principal: name.optional(),
  software: name.optional(),
};

const interval = aboutPartition
  .extend({
    kind: z.literal('interval'),
    tier: z.enum(['producer', 'broker', 'consumer']),
    ...identity,
    offset_begin: natural,
    offset_end: natural.describe('Exclusive.'),
    count: natural.describe('The records in the interval. Transaction markers count zero.'),
    summary,
    parts: z
      .array(z.array(natural).min(3).max(4))
      .max(4096)
      .optional()
      .describe('The interval cut finer: [offsets, count, summary, markers if any] for each.'),
    unhashed: flag.describe('The records could not be read: count and summary mean nothing.'),
    conditional: flag.describe('A transaction or a quarantine may keep them from consumers.'),
    withheld: natural.optional().describe('Quarantined records among those counted.'),
    group: name.optional().describe('Set by an application that has processed the records.'),
    skipped_from: natural.optional().describe('Where that application stood before a jump.'),
    leader_epoch: z.int().optional(),
  })
  .refine(
    ({ offset_begin, offset_end }) => offset_begin < offset_end,
    'offset_end must be above offset_begin',
  )
  .refine(
    ({ count, offset_begin, offset_end }) => count <= offset_end - offset_begin,
    'count exceeds the interval',
  )
  .refine(({ parts, offset_begin, offset_end, count, summary: whole }) => {
    if (!parts) return true;
    let [end, records, sum] = [offset_begin, 0, 0];
    for (const part of parts) {
      if (part[0] === 0 || part[1]! > part[0]! || part[2]! >= SUMMARY_MODULUS) return false;
      [end, records, sum] = [end + part[0]!, records + part[1]!, addSummaries(sum, part[2]!)];
    }
    return end === offset_end && records === count && sum === whole;
  }, 'parts must add up to the interval');

/**
 * A client's lookups or commits. Only proxies that write report format version 1 send this kind.
 */
const position = aboutPartition.extend({
  kind: z.literal('position'),
  event: z
    .enum(['resume', 'commit', 'reset', 'provisional', 'midstream'])
    .describe(
      'resume: the client asked where its group stands. commit: a member committed. ' +
        'reset: a non-member did. provisional: a transaction did, and may abort. ' +
        'midstream: the client may have been served, unreported, below this offset.',
    ),
  ...identity,
  group: name,
  offsets: z.array(z.int().min(-2)).min(1).max(64).describe('In order. Negative means none.'),
  times: z.array(natural).max(64).optional().describe('When each was seen, if not at `time`.'),
});

const traffic = envelope
  .extend({
    kind: z.literal('traffic'),
    clients: z.array(client).describe('Facts name a client by its index here.'),
    partitions: z.array(partitionTraffic).describe('All belong to this report partition.'),
  })
  .refine(({ clients, partitions }) => {
    return partitions.every(({ produced = [], streams = [], positions = [], listings = [] }) =>
      [produced, streams, positions, listings].every((facts) =>
        facts.every((fact) => fact.client < clients.length),
      ),
    );
  }, 'a fact names a client that is not in clients');

/**
 * A `mark` report is a point in the report topic: the proxy's next flush covers everything that the
 * proxy saw before Kafka acknowledged the report. It has nothing to do with marked records.
 */
const mark = envelope.extend({ kind: z.literal('mark') });

const flush = envelope.extend({
  kind: z.literal('flush'),
  interval_ms: natural,
  topics: z.array(z.string().max(250)).describe('The topic patterns that this proxy watches.'),
  tick: natural.optional().describe("The proxy's event count when this flush was cut."),
  advertised: name
    .optional()
    .describe('Equal for proxies that one client can move between, as behind a load balancer.'),
  dropped: z.array(client).optional().describe('Clients whose traffic is reported only in part.'),
  blind: flag.describe("Anybody's traffic since the last flush may have gone unreported."),
  final: flag,
});

const policy = z.object({
  name,
  owner: name,
  groups: z.array(name),
  deadline_ms: natural,
  full: z.boolean(),
  ignored_groups: z.array(name).optional().describe('Patterns.'),
  fetched_by: z
    .array(z.object({ group: name, clients: z.array(name).describe('Patterns of client ids.') }))
    .optional(),
  max_unverifiable_percent: z.number().optional(),
});

const log = aboutPartition.extend({
  kind: z.literal('log'),
  topic_id: z.string().max(36),
  state: z.enum(['online', 'offline', 'deleted', 'unaudited']),
  bounds: z
    .object({
      start: natural,
      high_watermark: natural,
      end: natural,
      leader_epoch: z.int(),
      epoch_ends: z.array(z.tuple([z.int(), natural])).describe('Where earlier epochs now end.'),
      leader: z.int().optional(),
      in_sync: z.array(z.int()).optional().describe('The in-sync replicas.'),
    })
    .optional(),
  committed: z.array(z.tuple([name, natural])).optional(),
  all_groups: flag.describe('Every coordinator answered, so a group left out has no offset.'),
  without_members: z.array(name).optional().describe('Groups that are known to be empty now.'),
  created: flag.describe('The partition did not exist when its policy was first applied.'),
  policy: policy.optional(),
});

const probe = aboutPartition.extend({
  kind: z.literal('probe'),
  leader_epoch: z.int(),
  offset_begin: natural,
  offset_end: natural.describe('The interval holds nothing that a consumer is owed.'),
  found: z.boolean().describe('The record at offset_end is owed.'),
});

const round = envelope.extend({ kind: z.literal('round') });

const acknowledgement = aboutPartition.extend({
  kind: z.literal('acknowledgement'),
  finding: name.optional(),
  unverifiable: z
    .object({ group: name, ranges: z.array(z.tuple([natural, natural])) })
    .optional()
    .describe('In place of a finding: offsets whose doubt someone has taken note of.'),
  by: name,
  note: name,
});

export const report = z.discriminatedUnion('kind', [
  interval,
  position,
  traffic,
  mark,
  flush,
  log,
  probe,
  round,
  acknowledgement,
]);

export type Envelope = z.infer<typeof envelope>;
export type Report = z.infer<typeof report>;
export type ReportOf<Kind extends Report['kind']> = Extract<Report, { kind: Kind }>;

/** A report without the envelope that `ReportSequencer` adds. */
export type Fact<Kind extends Report['kind'] = Report['kind']> = Kind extends unknown
  ? Omit<ReportOf<Kind>, keyof Envelope> & { time?: number }
  : never;

export type Parsed =
  | { report: Report }
  | { problem: 'malformed'; cause: string }
  /**
   * The report has a later format version. If it is a flush, `proxy` is its `incarnation`, a field
   * that every version keeps.
   */
  | { problem: 'newer_version'; cause: string; proxy?: string };

/** The report schema, compiled at first use. A large audit parses megabytes of reports a second. */
let compiled: typeof report | undefined;

export function parseReport(text: string): Parsed {
  let value: Record<string, unknown> | null;
  try {
    value = JSON.parse(text.replace(/^\uFEFF/, '')) as typeof value;
  } catch {
    return { problem: 'malformed', cause: 'not JSON' };
  }
  if (typeof value?.version === 'number' && value.version > FORMAT_VERSION) {
    const { kind, incarnation, version } = value;
    const proxy = kind === 'flush' && typeof incarnation === 'string' ? incarnation : undefined;
    return { problem: 'newer_version', cause: `version ${version}`, proxy };
  }
  const { data, error } = (compiled ??= z.compile(report)).safeParse(value);
  if (data) return { report: data };
  const { path, message } = error.issues[0]!;
  return { problem: 'malformed', cause: `${path.join('.') || 'report'}: ${message}` };
}
