/**
 * The lines of a snapshot of version 2. packages/ledger/src/state.ts says what the fields mean.
 * Once a release has written this form it is fixed, and a change of the state needs a version 3.
 */
import { NONE, REASONS, VERDICTS, type LedgerHead, type Partition } from '@kafka-gatekeeper/ledger';
import { z } from 'zod';
import { finding } from '@kafka-gatekeeper/ledger/view';

const { strictObject: object } = z;
const number = z.number();
const maybeNumber = number.nullable();
const text = z.string();
const flag = z.boolean();

/** Most lists of a hundred thousand groups are empty, so they share one. */
function list<Item>(item: z.ZodType<Item>): z.ZodType<readonly Item[]> {
  return z.array(item).transform((items): readonly Item[] => (items.length > 0 ? items : NONE));
}

const range = object({ begin: number, end: number });
const ranges = list(range);
const verdicts = list(
  range.extend({ verdict: z.enum(VERDICTS), reason: z.enum(REASONS).optional() }),
);
const stamp = object({ proxy: number, tick: number, after: number, at: number });

const client = object({
  id: text,
  principal: text,
  software: text,
  address: text,
  host: text,
  facility: text,
  advertised: text,
});

const blocks = list(
  range.extend({
    count: number,
    summary: number,
    at: number,
    waited: maybeNumber,
  }),
);

const content = { unchecked: blocks, matched: ranges, differs: ranges };

const stream = object({
  client,
  connection: number,
  begin: number,
  asked: number,
  end: number,
  first: stamp,
  last: stamp,
  ended: stamp.nullable(),
  state: z.enum(['fetching', 'resting', 'closed', 'lost']),
  outOfRange: flag,
  midstream: flag,
  jumpedFrom: maybeNumber,
  forced: flag,
  highest: number,
  overtakenBy: list(number),
  seen: number,
  traceUntil: maybeNumber,
  owners: list(number),
  stray: flag,
  start: z.enum(['explained', 'chosen', 'unexplained']),
  continued: flag,
  fetchedAfter: number,
  ahead: list(text),
  ...content,
});

const lookup = object({
  client,
  connection: number,
  offset: number,
  stamp,
  thinned: flag,
  until: stamp.nullable(),
  seen: number,
});

const hold = object({
  id: number,
  group: text,
  member: text.nullable(),
  connection: number,
  client: client.nullable(),
  earlier: flag,
  lookedUp: flag,
  lookups: list(lookup),
  lastLookup: stamp.nullable(),
  perhapsIdle: flag,
  began: stamp,
  since: stamp,
  last: stamp,
  ended: stamp.nullable(),
  hasLeft: flag,
  arrival: object({ proxy: number, logEnd: number }).nullable(),
  passed: ranges,
  position: maybeNumber,
  commits: number,
  hasMoved: flag,
  finalCommits: number,
  seen: number,
});

const advance = object({
  hold: maybeNumber,
  from: maybeNumber,
  to: number,
  since: stamp,
  number,
  isFirst: flag,
  commit: stamp,
  thinned: flag,
  committer: z.enum(['known', 'likely', 'unsure']),
  logs: ranges,
  final: object({
    log: range,
    previous: maybeNumber,
    bypassBelow: number,
    perhapsPassed: ranges,
    seen: number,
  }).nullable(),
});

const receipt = object({ client, received: ranges, ...content, seen: number });

const group = object({
  name: text,
  start: maybeNumber,
  newFrom: maybeNumber,
  requiredFrom: maybeNumber,
  polled: maybeNumber,
  hasMembers: flag,
  lookups: list(lookup),
  joined: flag,
  assignee: client.nullable(),
  transactions: list(object({ hold: maybeNumber, offset: number, stamp, thinned: flag })),
  advances: list(advance),
  application: receipt.extend({ jumps: ranges }).nullable(),
  settled: verdicts,
  forgottenBelow: number,
  position: maybeNumber,
  reached: number,
  movedUnseen: flag,
  bypassBelow: number,
  perhapsPassed: ranges,
  redelivered: number,
  verdicts,
  suspects: ranges,
  acknowledged: ranges,
  behind: object({ end: number, seen: number, position: number, moved: number }).nullable(),
  stalled: flag,
  seen: number,
});

const gap = object({ proxy: maybeNumber, after: number, at: number, advertised: text.nullable() });

const policy = object({
  name: text,
  owner: text,
  groups: z.array(text),
  deadline_ms: number,
  full: flag,
  ignored_groups: z.array(text).optional(),
  fetched_by: z.array(object({ group: text, clients: z.array(text) })).optional(),
  max_unverifiable_percent: number.optional(),
});

const partitionFields = object({
  topic: text,
  partition: number,
  topicId: text,
  state: z.enum(['unconfirmed', 'online', 'offline', 'deleted', 'unaudited']),
  at: number,
  seen: number,
  policy: policy.nullable(),
  start: number,
  highWatermark: number,
  end: number,
  epoch: maybeNumber,
  ledAfter: number,
  inSync: list(number),
  elections: list(
    object({
      epoch: number,
      offset: number,
      after: number,
      at: number,
      risky: flag,
      until: number,
    }),
  ),
  sentEpochs: list(z.tuple([number, number])),
  expiries: list(object({ offset: number, at: number })),
  expired: number,
  formerStart: object({ offset: number, next: number, seen: number }).nullable(),
  empty: ranges,
  records: list(number),
  withheld: list(range.extend({ count: number })),
  faults: verdicts,
  unproven: ranges,
  producers: list(client),
  leaderOnlyAcks: flag,
  produced: blocks,
  acknowledged: ranges,
  duplicates: blocks,
  confirmed: ranges,
  streams: list(stream),
  listings: list(object({ client, offset: number, earliest: flag, stamp, seen: number })),
  receipts: list(receipt),
  holds: list(hold),
  lastHoldId: number,
  groups: list(group),
  hasAllGroups: flag,
  outages: list(gap.extend({ clients: list(client), below: maybeNumber })),
  findings: list(finding.extend({ begin: number, end: number })),
});

export const partition: z.ZodType<Partition> = z.compile(partitionFields);

const reporter = object({
  id: number,
  sequence: number,
  seen: number,
  status: z.enum(['other', 'live', 'silent', 'signed-off']),
  lostReports: flag,
  silentAt: maybeNumber,
  lastAt: number,
  lastTime: number,
  cuts: list(z.tuple([number, number])),
  intervalMs: number,
  topics: list(text),
  advertised: text,
});

export const head: z.ZodType<LedgerHead> = object({
  next: number,
  base: number,
  time: maybeNumber,
  gaps: z.array(gap),
  coverage: object({
    clock: number,
    horizon: number,
    reporters: z.array(z.tuple([text, reporter])),
  }),
});
