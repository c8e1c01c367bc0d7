/**
 * Makes the initial state of a partition, group, assignment or reader that is new to the ledger.
 */
import { NONE } from './lists.ts';
import type { Now } from './order.ts';
import type { Assignment, ClientIdentity, Group, IntervalReader, Partition } from './state.ts';

export function newPartition(
  topic: string,
  partition: number,
  now: Pick<Now, 'at' | 'clock'>,
): Partition {
  return {
    topic,
    partition,
    topicId: '',
    state: 'unconfirmed',
    stateAt: now.at,
    seenMs: now.clock,
    policy: null,
    start: 0,
    highWatermark: 0,
    end: 0,
    epoch: null,
    leaderSeenAfter: -1,
    inSync: NONE,
    elections: NONE,
    fetchedEpochEnds: NONE,
    startMoves: NONE,
    expiredBelow: 0,
    formerStart: null,
    emptyRanges: NONE,
    knownRecords: NONE,
    withheld: NONE,
    logFaults: NONE,
    electionDoubts: NONE,
    producers: NONE,
    leaderOnlyAcks: false,
    produced: NONE,
    ackedRecords: NONE,
    producedAgain: NONE,
    confirmedInLog: NONE,
    tallies: NONE,
    reportedBelow: { offset: 0, next: 0, at: -1 },
    streams: NONE,
    listedOffsets: NONE,
    v1Readers: NONE,
    assignments: NONE,
    lastAssignmentId: 0,
    groups: NONE,
    hasAllGroups: false,
    gaps: NONE,
    findings: NONE,
  };
}

export function newGroup(name: string, now: Pick<Now, 'clock'>): Group {
  return {
    name,
    start: null,
    logStartWhenNew: null,
    requiredFrom: null,
    committedOffset: null,
    hasMembers: true,
    nonMemberLookups: NONE,
    hasHadMembers: false,
    manualConsumer: null,
    txnCommits: NONE,
    commits: NONE,
    application: null,
    frozenVerdicts: NONE,
    forgottenBelow: 0,
    finalOffset: null,
    highestOffset: 0,
    movedUnseen: false,
    bypassBelow: 0,
    maybePassed: NONE,
    redelivered: 0,
    verdicts: NONE,
    rangesToProbe: NONE,
    acknowledgedDoubts: NONE,
    lag: null,
    stalled: false,
    seenMs: now.clock,
  };
}

type AssignmentStart = Pick<
  Assignment,
  'id' | 'memberId' | 'connection' | 'client' | 'fromV1Proxy' | 'began' | 'lastEvent'
>;

export function newAssignment(group: Group, start: AssignmentStart): Assignment {
  return {
    id: start.id,
    group: group.name,
    memberId: start.memberId,
    connection: start.connection,
    client: start.client,
    fromV1Proxy: start.fromV1Proxy,
    hasLookup: false,
    lookups: NONE,
    lastLookup: null,
    mayHaveNoStream: false,
    began: start.began,
    readingSince: start.began,
    lastEvent: start.lastEvent,
    ended: null,
    hasLeft: false,
    lastProxy: null,
    passed: NONE,
    position: null,
    commitCount: 0,
    committedSinceLookup: false,
    finalCommitCount: 0,
    seenMs: group.seenMs,
  };
}

export function newIntervalReader(client: ClientIdentity, now: Pick<Now, 'clock'>): IntervalReader {
  return {
    client,
    received: NONE,
    unchecked: NONE,
    matched: NONE,
    differs: NONE,
    seenMs: now.clock,
  };
}
