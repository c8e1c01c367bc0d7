/** The state of things that the ledger meets for the first time. */
import { alone } from './identity.ts';
import { NONE, type Group, type History, type Moment, type Reader, type Source } from './state.ts';

export function freshHistory(topic: string, partition: number, now: Moment): History {
  return {
    topic,
    partition,
    topicId: '',
    state: 'unconfirmed',
    stateAt: now.at,
    since: now.clock,
    policy: null,
    anonymous: false,
    succeededAt: null,
    origin: 0,
    start: 0,
    highWatermark: 0,
    end: 0,
    epoch: null,
    expiries: NONE,
    expired: 0,
    elections: NONE,
    hollow: NONE,
    owed: NONE,
    producers: NONE,
    produced: NONE,
    rivals: NONE,
    confirmed: NONE,
    faults: NONE,
    unproven: NONE,
    blindAt: null,
    blindBelow: 0,
    readers: NONE,
    groups: NONE,
    findings: NONE,
  };
}

export function freshReader(source: Source, group: string | null, now: Moment): Reader {
  return {
    via: alone(source),
    group,
    since: now.clock,
    served: NONE,
    pieces: NONE,
    checks: NONE,
    starts: NONE,
    jumps: NONE,
    revisits: NONE,
    unseenBelow: 0,
    redelivered: 0,
    withheld: 0,
  };
}

export function freshGroup(name: string, now: Moment): Group {
  return {
    name,
    ties: NONE,
    since: now.clock,
    first: null,
    committed: null,
    committedTime: 0,
    freshTime: null,
    start: null,
    reached: 0,
    marks: NONE,
    commits: NONE,
    resets: NONE,
    sightings: NONE,
    bypassBelow: 0,
    transactional: false,
    watchedFrom: null,
    servedTo: 0,
    polled: null,
    absentAt: null,
    retired: false,
    verdicts: NONE,
    suspects: NONE,
    behind: null,
    stalled: false,
  };
}
