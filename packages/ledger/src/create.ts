/** The state of what the ledger meets for the first time. */
import { NONE } from './lists.ts';
import type { Now } from './order.ts';
import type { Client, Group, Partition, Receipt } from './state.ts';

export function newPartition(topic: string, partition: number, now: Now): Partition {
  return {
    topic,
    partition,
    topicId: '',
    state: 'unconfirmed',
    at: now.at,
    seen: now.clock,
    policy: null,
    start: 0,
    highWatermark: 0,
    end: 0,
    epoch: null,
    ledAfter: -1,
    inSync: NONE,
    elections: NONE,
    sentEpochs: NONE,
    expiries: NONE,
    expired: 0,
    formerStart: null,
    empty: NONE,
    records: NONE,
    withheld: NONE,
    faults: NONE,
    unproven: NONE,
    producers: NONE,
    leaderOnlyAcks: false,
    produced: NONE,
    acknowledged: NONE,
    duplicates: NONE,
    confirmed: NONE,
    streams: NONE,
    listings: NONE,
    receipts: NONE,
    holds: NONE,
    lastHoldId: 0,
    groups: NONE,
    hasAllGroups: false,
    outages: NONE,
    findings: NONE,
  };
}

export function newGroup(name: string, now: Pick<Now, 'clock'>): Group {
  return {
    name,
    start: null,
    newFrom: null,
    requiredFrom: null,
    polled: null,
    hasMembers: true,
    lookups: NONE,
    joined: false,
    assignee: null,
    transactions: NONE,
    advances: NONE,
    application: null,
    settled: NONE,
    forgottenBelow: 0,
    position: null,
    reached: 0,
    movedUnseen: false,
    bypassBelow: 0,
    perhapsPassed: NONE,
    redelivered: 0,
    verdicts: NONE,
    suspects: NONE,
    acknowledged: NONE,
    behind: null,
    stalled: false,
    seen: now.clock,
  };
}

export function newReceipt(client: Client, now: Pick<Now, 'clock'>): Receipt {
  return { client, received: NONE, unchecked: NONE, matched: NONE, differs: NONE, seen: now.clock };
}
