/**
 * What a proxy has seen on one partition. A proxy states facts, and draws no conclusion. A `tick`
 * is the proxy's count of the requests and disconnections that it has watched. Ticks order the
 * facts of one proxy, and cannot be compared between two proxies.
 */
import { z } from 'zod';
import { flag, name, natural, summary } from './fields.ts';

export const client = z.object({
  id: name.describe('The client id.'),
  principal: name.optional(),
  software: name.optional(),
  address: name.optional().describe('Given only where it is known to be true.'),
});

/** Consecutive offsets, hashed in aligned blocks. */
const hashedRun = z.object({
  begin: natural,
  parts: z
    .array(z.tuple([natural.min(1), natural, summary]))
    .min(1)
    .max(4096)
    .describe('[offsets, count, summary] for each block.'),
});

const produced = hashedRun.extend({
  client: natural,
  conditional: flag.describe('A transaction or a quarantine may keep them from consumers.'),
  leader_only: flag.describe('Acknowledged by the leader alone (acks=1).'),
  origin: z
    .enum(['plain', 'transaction', 'replay'])
    .optional()
    .describe('Who wrote them: a producer outside a transaction, one inside, or `replay`.'),
  quarantined: z
    .array(z.tuple([natural, natural, natural]))
    .optional()
    .describe('[begin, end, count], in order: so many records there were marked as quarantined.'),
});

/**
 * One connection's unbroken run of fetches on one partition. A fetch at an offset from `asked` to
 * `end` continues the stream, and any other fetch starts a new one. Each report of a stream
 * replaces the one before it.
 */
const stream = z.object({
  client: natural,
  connection: natural,
  first_tick: natural.describe('Of its first fetch. It names the stream within its connection.'),
  last_tick: natural.describe('Of its latest fetch that asked for a new offset.'),
  begin: natural,
  asked: natural.describe('The offset of its latest fetch.'),
  end: natural.describe(
    'All from `begin` to here was written to the connection while it was open.',
  ),
  state: z
    .enum(['fetching', 'resting', 'closed'])
    .describe(
      'resting: no fetch for the partition is under way, and either none was since the last flush, ' +
        'or the last one was refused or redirected. closed: the connection has closed.',
    ),
  closed_tick: natural
    .optional()
    .describe('When the client closed it. Not if the proxy or broker did.'),
  out_of_range: flag.describe('Its latest fetch was answered with OFFSET_OUT_OF_RANGE.'),
  midstream: flag.describe('The connection may have been sent records below `begin`, unreported.'),
  leader_epoch: z.int().optional().describe('Of the batch at `end`.'),
  earlier_epochs: z
    .array(z.tuple([z.int(), natural]))
    .optional()
    .describe('[epoch, the end of its last batch] for those left since the last report.'),
  runs: z.array(hashedRun).optional().describe('Hashes of what was sent since the last report.'),
  withheld: z
    .array(z.tuple([natural, natural]))
    .optional()
    .describe('[begin, end] of the quarantined records in what was sent since the last report.'),
});

const position = z.object({
  client: natural,
  connection: natural,
  tick: natural.describe('Of the request.'),
  event: z
    .enum(['lookup', 'commit', 'transaction', 'leave'])
    .describe(
      'lookup: OffsetFetch answered this. commit: the coordinator accepted this. ' +
        'transaction: it accepted this in a transaction, which may abort. leave: the member left.',
    ),
  group: name,
  member: name.optional().describe('Left out for admin tools and manual assignment.'),
  offset: z.int().min(-1).describe('-1 means none.'),
  thinned: flag.describe('Look-ups, or lower commits, that came just before it were left out.'),
});

const listing = z.object({
  client: natural,
  tick: natural.describe('Of the request.'),
  offset: natural,
  earliest: flag.describe("It asked for the log's start."),
});

export const partitionTraffic = z.object({
  topic: z.string().min(1).max(249),
  topic_id: z.string().max(36).optional(),
  partition: natural,
  lost: flag.describe('Some of its traffic since the last flush cannot be reported.'),
  produced: z.array(produced).optional(),
  streams: z.array(stream).optional().describe('In the order of `first_tick`.'),
  positions: z.array(position).optional().describe('In the order of `tick`.'),
  listings: z.array(listing).optional().describe('What ListOffsets answered.'),
});

export type Client = z.infer<typeof client>;
export type HashedRun = z.infer<typeof hashedRun>;
export type ProducedFact = z.infer<typeof produced>;
export type StreamFact = z.infer<typeof stream>;
export type PositionFact = z.infer<typeof position>;
export type PartitionTraffic = z.infer<typeof partitionTraffic>;
