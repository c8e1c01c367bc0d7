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

/**
 * An array schema whose empty results all share one array. That saves memory, since most lists are
 * empty in a ledger with a hundred thousand groups.
 */
function list<Item>(item: z.ZodType<Item>): z.ZodType<readonly Item[]> {
  return z.array(item).transform((items): readonly Item[] => (items.length > 0 ? items : NONE));
}

const range = object({ begin: number, end: number });
const ranges = list(range);
const verdicts = list(
  range.extend({ verdict: z.enum(VERDICTS), reason: z.enum(REASONS).optional() }),
);
const moment = object({ proxy: number, tick: number, after: number, at: number });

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
    roundsWaited: maybeNumber,
  }),
);

const hashComparison = { unchecked: blocks, matched: ranges, differs: ranges };

const stream = object({
  client,
  connection: number,
  begin: number,
  fetchOffset: number,
  end: number,
  firstFetch: moment,
  lastFetch: moment,
  ended: moment.nullable(),
  state: z.enum(['fetching', 'resting', 'closed', 'lost']),
  outOfRange: flag,
  startUnseen: flag,
  jumpedFrom: maybeNumber,
  afterOutOfRange: flag,
  priorEnd: number,
  overtakenBy: list(number),
  seenMs: number,
  traceUntilMs: maybeNumber,
  ownerIds: list(number),
  ownerUnknown: flag,
  origin: z.enum(['explained', 'auto-reset', 'unexplained']),
  hasSuccessor: flag,
  fetchingAfter: number,
  groupsAhead: list(text),
  ...hashComparison,
});

const lookup = object({
  client,
  connection: number,
  offset: number,
  when: moment,
  earlierOmitted: flag,
  superseded: moment.nullable(),
  seenMs: number,
});

const assignment = object({
  id: number,
  group: text,
  memberId: text.nullable(),
  connection: number,
  client: client.nullable(),
  fromV1Proxy: flag,
  hasLookup: flag,
  lookups: list(lookup),
  lastLookup: moment.nullable(),
  mayHaveNoStream: flag,
  began: moment,
  readingSince: moment,
  lastEvent: moment,
  ended: moment.nullable(),
  hasLeft: flag,
  lastProxy: object({ id: number, logEndOnArrival: number }).nullable(),
  passed: ranges,
  position: maybeNumber,
  commitCount: number,
  committedSinceLookup: flag,
  finalCommitCount: number,
  seenMs: number,
});

const commit = object({
  assignmentId: maybeNumber,
  from: maybeNumber,
  to: number,
  readingSince: moment,
  ordinal: number,
  isFirstSinceLookup: flag,
  when: moment,
  earlierOmitted: flag,
  committer: z.enum(['known', 'likely', 'unsure']),
  logBounds: ranges,
  final: object({
    log: range,
    previousOffset: maybeNumber,
    bypassBelow: number,
    maybePassed: ranges,
    seenMs: number,
  }).nullable(),
});

const intervalReader = object({ client, received: ranges, ...hashComparison, seenMs: number });

const group = object({
  name: text,
  start: maybeNumber,
  logStartWhenNew: maybeNumber,
  requiredFrom: maybeNumber,
  committedOffset: maybeNumber,
  hasMembers: flag,
  nonMemberLookups: list(lookup),
  hasHadMembers: flag,
  manualConsumer: client.nullable(),
  txnCommits: list(
    object({ assignmentId: maybeNumber, offset: number, when: moment, earlierOmitted: flag }),
  ),
  commits: list(commit),
  application: intervalReader.extend({ jumps: ranges }).nullable(),
  frozenVerdicts: verdicts,
  forgottenBelow: number,
  finalOffset: maybeNumber,
  highestOffset: number,
  movedUnseen: flag,
  bypassBelow: number,
  maybePassed: ranges,
  redelivered: number,
  verdicts,
  rangesToProbe: ranges,
  acknowledgedDoubts: ranges,
  lag: object({ end: number, sinceMs: number, position: number, movedMs: number }).nullable(),
  stalled: flag,
  seenMs: number,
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
  stateAt: number,
  seenMs: number,
  policy: policy.nullable(),
  start: number,
  highWatermark: number,
  end: number,
  epoch: maybeNumber,
  leaderSeenAfter: number,
  inSync: list(number),
  elections: list(
    object({
      epoch: number,
      endOffset: number,
      after: number,
      at: number,
      mayBeUnclean: flag,
      oldLeaderEnd: number,
    }),
  ),
  fetchedEpochEnds: list(z.tuple([number, number])),
  startMoves: list(object({ offset: number, at: number })),
  expiredBelow: number,
  formerStart: object({ offset: number, next: number, seenMs: number }).nullable(),
  emptyRanges: ranges,
  knownRecords: list(number),
  withheld: list(range.extend({ count: number })),
  logFaults: verdicts,
  electionDoubts: ranges,
  producers: list(client),
  leaderOnlyAcks: flag,
  produced: blocks,
  ackedRecords: ranges,
  producedAgain: blocks,
  confirmedInLog: ranges,
  tallies: list(range.extend({ quarantined: number, transactional: flag })),
  reportedBelow: object({ offset: number, next: number, at: number }),
  streams: list(stream),
  listedOffsets: list(
    object({ client, offset: number, earliest: flag, when: moment, seenMs: number }),
  ),
  v1Readers: list(intervalReader),
  assignments: list(assignment),
  lastAssignmentId: number,
  groups: list(group),
  hasAllGroups: flag,
  gaps: list(gap.extend({ clients: list(client), doubtBelow: maybeNumber })),
  findings: list(finding.extend({ begin: number, end: number })),
});

export const partition: z.ZodType<Partition> = z.compile(partitionFields);

const reporter = object({
  id: number,
  sequence: number,
  seenMs: number,
  status: z.enum(['other', 'live', 'silent', 'signed-off']),
  lostReports: flag,
  writtenOffAt: maybeNumber,
  lastAt: number,
  lastTime: number,
  flushes: list(z.tuple([number, number])),
  intervalMs: number,
  topics: list(text),
  advertised: text,
});

export const head: z.ZodType<LedgerHead> = object({
  next: number,
  base: number,
  time: maybeNumber,
  recentGaps: z.array(gap),
  reporting: object({
    clock: number,
    finalBefore: number,
    reporters: z.array(z.tuple([text, reporter])),
  }),
});
