/**
 * The lines of a snapshot of version 1, with only the fields that the migration reads. An `at` is
 * an offset in the report topic, and a `since` is a reading of the ledger's clock.
 */
import { REASONS, VERDICTS } from '@kafka-gatekeeper/ledger';
import { z } from 'zod';
import { finding } from '@kafka-gatekeeper/ledger/view';

const number = z.number();
const maybeNumber = number.nullable();
const text = z.string();

const range = z.object({ begin: number, end: number });
const verdicts = z.array(
  range.extend({ verdict: z.enum(VERDICTS), reason: z.enum(REASONS).optional() }),
);
const mark = z.object({ offset: number, at: number });

const source = z.object({
  client: text,
  principal: text,
  software: text,
  host: text,
  facility: text,
});

const blocks = z.array(
  range.extend({
    count: number,
    summary: number,
    at: number,
    conditional: z.boolean(),
    waited: maybeNumber,
  }),
);

/** All that one client id was served or, with a group, all that its application has processed. */
const reader = z.object({
  via: z.tuple([source], source),
  group: text.nullable(),
  since: number,
  served: z.array(range),
  /** Blocks that were served, and are not yet compared with what was produced. */
  pieces: blocks,
  checks: z.array(range.extend({ result: z.enum(['matched', 'corrupt', 'rewritten']) })),
  jumps: z.array(range),
  /** Below this offset, the client may have been served more than `served` shows. */
  unseenBelow: number,
  redelivered: number,
  withheld: number,
});

const group = z.object({
  name: text,
  /** The clients that have looked up or committed the group's offset, the latest last. */
  ties: z.array(source),
  since: number,
  /** The group's earliest known offset, until `start` is fixed. */
  first: z.object({ offset: number }).nullable(),
  committed: maybeNumber,
  /** Set once a member has learnt that the group had no offset. */
  freshTime: maybeNumber,
  start: maybeNumber,
  /** The group's highest final offset. */
  reached: number,
  /** The group's offsets above `reached`, which are not final yet. */
  marks: z.array(mark),
  /** The commits that came through the gateway. `resets` repeats those that had no member id. */
  commits: z.array(z.object({ offset: number })),
  resets: z.array(number),
  /** Offsets that were seen only in a lookup, and so may have been committed around the gateway. */
  sightings: z.array(z.object({ offset: number })),
  bypassBelow: number,
  /** From this offset on, the members' fetches are known to have been watched. */
  watchedFrom: maybeNumber,
  polled: maybeNumber,
  /** Kafka no longer has an offset for the group. */
  retired: z.boolean(),
  verdicts,
  behind: z.object({ end: number, since: number, position: number, stillSince: number }).nullable(),
  stalled: z.boolean(),
});

export const history = z.object({
  topic: text,
  partition: number,
  topicId: text,
  state: z.enum(['unconfirmed', 'online', 'offline', 'deleted', 'unaudited']),
  stateAt: number,
  since: number,
  policy: z
    .object({
      name: text,
      owner: text,
      groups: z.array(text),
      deadline_ms: number,
      full: z.boolean(),
    })
    .nullable(),
  /** The log start offset when the audit began. */
  origin: number,
  start: number,
  highWatermark: number,
  end: number,
  epoch: maybeNumber,
  expiries: z.array(mark),
  expired: number,
  elections: z.array(mark.extend({ until: maybeNumber })),
  /** Offsets that hold nothing for a consumer, such as transaction markers. */
  hollow: z.array(range),
  /** Some offsets that are known to hold a record for consumers. */
  owed: z.array(number),
  producers: z.array(source),
  produced: blocks,
  /** Blocks that were acknowledged at offsets which `produced` already has. */
  rivals: blocks,
  confirmed: z.array(range),
  faults: verdicts,
  unproven: z.array(range),
  /** Reports may be missing below `blindBelow`. While `blindAt` is set, that bound still rises. */
  blindAt: maybeNumber,
  blindBelow: number,
  readers: z.array(reader),
  groups: z.array(group),
  findings: z.array(finding),
});

const reporter = z.object({
  sequence: number,
  since: number,
  status: z.enum(['other', 'live', 'missing', 'signed-off']),
  lostReports: z.boolean(),
  /** `lastAt` and `previousAt` are the report offsets of the last two flushes or rounds. */
  lastAt: number,
  previousAt: number,
  lastTime: number,
  intervalMs: number,
  topics: z.array(text),
});

export const head = z.object({
  next: number,
  time: maybeNumber,
  blindAt: maybeNumber,
  reporters: z.object({
    clock: number,
    horizon: number,
    reporters: z.array(z.tuple([text, reporter])),
  }),
});

export type Source = z.infer<typeof source>;
export type Reader = z.infer<typeof reader>;
export type Group = z.infer<typeof group>;
export type History = z.infer<typeof history>;
export type Head = z.infer<typeof head>;
