/**
 * The evidence about one partition. It is plain JSON.
 *
 * A field named `at` is a position in the report topic, and one named `seen` is a reading of the
 * ledger's clock. order.ts explains both.
 */
import type { ReportOf } from '@kafka-gatekeeper/audit';
import type { Stamp } from './order.ts';
import type { Range, Ranges } from './ranges.ts';
import type { Reason, Verdicts } from './verdicts.ts';

export type Policy = NonNullable<ReportOf<'log'>['policy']>;

/** Who asked, and the proxy that saw it. A field that is not known is empty. */
export interface Client {
  readonly id: string;
  readonly principal: string;
  readonly software: string;
  readonly address: string;
  readonly host: string;
  readonly facility: string;
  readonly advertised: string;
}

/** The smallest range that a reporter has hashed. */
export interface Block extends Range {
  readonly count: number;
  readonly summary: number;
  readonly at: number;
  /** For how many rounds it has been final, and awaited a comparison. Null if it awaits none. */
  waited: number | null;
}

/** How the records that a consumer got compare with those that the producer sent. */
export interface Content {
  /** In the order in which they were sent. An offset that was sent again is in several. */
  unchecked: readonly Block[];
  matched: Ranges;
  differs: Ranges;
}

/** One connection's unbroken run of fetches. It was sent all from `begin` to `end`. */
export interface Stream extends Content {
  readonly client: Client;
  readonly connection: number;
  readonly begin: number;
  /** The offset of its latest fetch. */
  asked: number;
  end: number;
  readonly first: Stamp;
  /** Its latest fetch of a new offset. */
  last: Stamp;
  /** It was still fetching after this position was written. */
  fetchedAfter: number;
  /** When its client closed the connection, or began another stream on it. */
  ended: Stamp | null;
  /** `lost` means that its proxy has fallen silent. */
  state: 'fetching' | 'resting' | 'closed' | 'lost';
  outOfRange: boolean;
  /** It may have been sent records below `begin` that nobody reported. */
  readonly midstream: boolean;
  /** Where the stream before it on the same connection had got to, and if that was out of range. */
  readonly jumpedFrom: number | null;
  readonly forced: boolean;
  /** Groups that had committed past `begin` before it began. */
  readonly ahead: readonly string[];
  /** A hold for each commit of an offset that this connection had not got to. */
  overtakenBy: readonly number[];
  seen: number;

  // owners.ts works these out until the clock passes `traceUntil`. Then that is null, and they stay.
  traceUntil: number | null;
  /** The holds that it may belong to. */
  owners: readonly number[];
  /** No member's look-up need be behind it, so it may belong to any reader of its client id. */
  stray: boolean;
  /** `chosen` is a start that `auto.offset.reset` may have picked for a group with no offset. */
  start: 'explained' | 'chosen' | 'unexplained';
  /** How far the streams that lead to it may have been sent. Below this, its client may be reading again. */
  highest: number;
  /** A later stream is sure to carry it on. */
  continued: boolean;
}

export interface Lookup {
  readonly client: Client;
  readonly connection: number;
  /** -1 if the group had no offset. */
  readonly offset: number;
  readonly stamp: Stamp;
  /** Its client made others just before, which are not kept. */
  readonly thinned: boolean;
  /** By then the member had evidently begun to fetch, or had looked up another offset. */
  until: Stamp | null;
  readonly seen: number;
}

/** ListOffsets has told a client where the log begins or ends, or where it stood at some time. */
export interface Listing {
  readonly client: Client;
  readonly offset: number;
  readonly earliest: boolean;
  readonly stamp: Stamp;
  readonly seen: number;
}

/** One committer's time on the partition: a member's, or that of a connection with no member. */
export interface Hold {
  readonly id: number;
  readonly group: string;
  /** Empty for a consumer that commits in transactions which name no member. */
  member: string | null;
  connection: number;
  /** Null while only its transactions have been seen: their producer is not its consumer. */
  client: Client | null;
  /** Reported by a proxy of version 1. */
  earlier: boolean;
  lookedUp: boolean;
  /** The recent ones that changed its position. */
  lookups: readonly Lookup[];
  /** Its latest look-up, even if that only repeated its position. */
  lastLookup: Stamp | null;
  /** It may be that no stream follows from its look-up. */
  perhapsIdle: boolean;
  /** Its first `since`. */
  began: Stamp;
  /** Its look-up or, with none, the earliest that it can have begun. */
  since: Stamp;
  last: Stamp;
  /** When it left, or another committer took the partition over. */
  ended: Stamp | null;
  /** It said so itself. */
  hasLeft: boolean;
  /** The proxy of its latest final commits, and where the log ended after the first of them. */
  arrival: { readonly proxy: number; readonly logEnd: number } | null;
  /** What its commits have passed. */
  passed: Ranges;
  position: number | null;
  /** Those that have changed its position. */
  commits: number;
  /** Whether it has done so since its look-up. */
  hasMoved: boolean;
  /** How many of them are final. */
  finalCommits: number;
  seen: number;
}

export interface Transaction {
  /** Null if it names no member. */
  readonly hold: number | null;
  readonly offset: number;
  readonly stamp: Stamp;
  /** Lower offsets that were sent just before it are not reported. */
  readonly thinned: boolean;
}

/** A group's committed offset has moved. */
export interface Advance {
  /** Null if no proxy saw the commit. */
  readonly hold: number | null;
  /** The committer's position before. -1 if the group had no offset, and null if it is not known. */
  readonly from: number | null;
  readonly to: number;
  /** The hold's `since` and `commits` at the time, and whether it is the first since then. */
  readonly since: Stamp;
  readonly number: number;
  readonly isFirst: boolean;
  readonly commit: Stamp;
  /** It stands for several commits. */
  readonly thinned: boolean;
  /** A transaction that names no member has a `likely` committer, or an `unsure` one among several. */
  readonly committer: 'known' | 'likely' | 'unsure';
  /** The log's bounds in the first two rounds after it. Only the second surely looked afterwards. */
  logs: readonly Range[];
  /** How things stood when the commit became final. */
  final: {
    readonly log: Range;
    readonly previous: number | null;
    readonly bypassBelow: number;
    readonly perhapsPassed: Ranges;
    readonly seen: number;
  } | null;
}

/** What a client got, by a report that names no connection. */
export interface Receipt extends Content {
  readonly client: Client;
  received: Ranges;
  seen: number;
}

export interface Group {
  readonly name: string;
  /** From where it owes records. It is fixed by its first settled advance. */
  start: number | null;
  /** Where the log began when the group first appeared. Null if it is older than the audit. */
  readonly newFrom: number | null;
  /** Where the log ended when a policy began to require it. */
  requiredFrom: number | null;
  /** Its offset as the log reader last saw it, and whether it had members then. */
  polled: number | null;
  hasMembers: boolean;
  /** The latest look-ups by clients that are not members. One of them may commit. */
  lookups: readonly Lookup[];
  /** A member has been seen. */
  joined: boolean;
  /** The client that has last been seen to read for it with no membership. */
  assignee: Client | null;
  /** Offsets sent in transactions. Each counts once the group's offset shows it. */
  transactions: readonly Transaction[];
  advances: readonly Advance[];
  /** What the application says that it has processed, and passed over. */
  application: (Receipt & { jumps: Ranges }) | null;

  /** The outcome of the advances that are no longer kept. Its oldest ranges go in the end. */
  settled: Verdicts;
  forgottenBelow: number;
  /** The position after the last final advance, and the highest. */
  position: number | null;
  reached: number;
  /** No proxy reported the commit that took it to that position. */
  movedUnseen: boolean;
  /** A member that goes around the gateway may have read this far. */
  bypassBelow: number;
  /** What a commit that nobody saw may have passed, before the group went back. */
  perhapsPassed: Ranges;
  redelivered: number;

  /** What `judgeGroup` last returned. */
  verdicts: Verdicts;
  /** Offsets that it has missed if the log holds a record there. */
  suspects: Ranges;
  /** Doubts that someone has taken note of. */
  acknowledged: Ranges;
  /** It has not passed `end`, which existed at `seen`. It has stood at `position` since `moved`. */
  behind: { end: number; seen: number; position: number; moved: number } | null;
  stalled: boolean;
  seen: number;
}

/** Between two positions, some traffic went unreported. */
export interface Outage {
  readonly proxy: number | null;
  readonly after: number;
  readonly at: number;
  /** It concerns the clients of proxies with this address, or everybody if it is empty. */
  readonly advertised: string | null;
  /** It also concerns these clients. */
  readonly clients: readonly Client[];
  /** No unreported record lies at or above this. Null until the outage is final. */
  below: number | null;
}

/** The log of a leader epoch ends at `offset`. A later leader wrote on from there. */
export interface Election {
  readonly epoch: number;
  readonly offset: number;
  /** It happened between these positions. */
  readonly after: number;
  readonly at: number;
  /** The new leader may have lacked acknowledged records. */
  readonly risky: boolean;
  /** How far the old leader may have got, by the reports that can be about it. */
  until: number;
}

export interface Witness {
  readonly tier: string;
  readonly host: string;
  readonly facility: string;
  readonly client: string;
}

export interface Finding {
  id: string;
  verdict: 'skipped' | 'lost' | 'corrupt' | 'stalled';
  reason: Reason;
  topic: string;
  topicId: string;
  partition: number;
  group: string | null;
  begin: number;
  end: number;
  tier: 'broker' | 'consumer' | 'application';
  policy: string;
  owner: string;
  evidence: string;
  witnesses: Witness[];
  foundAt: number;
  state: 'open' | 'acknowledged' | 'resolved';
  acknowledgement?: { by: string; at: number; note: string };
  resolvedAt?: number;
}

export interface Partition {
  readonly topic: string;
  readonly partition: number;
  /** Empty until a report names it. */
  topicId: string;
  state: 'unconfirmed' | ReportOf<'log'>['state'];
  /** When it got that state. */
  at: number;
  seen: number;
  policy: Policy | null;

  // The log.
  start: number;
  highWatermark: number;
  end: number;
  epoch: number | null;
  /** The leader of that epoch still led after this position was written. */
  ledAfter: number;
  inSync: readonly number[];
  elections: readonly Election[];
  /** How far consumers were sent each recent leader epoch's records. */
  sentEpochs: readonly (readonly [epoch: number, end: number])[];
  /** The latest moves of the log start offset, and the last one that is final. */
  expiries: readonly { readonly offset: number; readonly at: number }[];
  expired: number;
  /** Where the log began some minutes ago, and the more recent start that takes its place in turn. */
  formerStart: { readonly offset: number; readonly next: number; readonly seen: number } | null;
  /** Offsets that hold nothing for a consumer, such as markers, and some that hold a record. */
  empty: Ranges;
  records: readonly number[];
  withheld: readonly (Range & { readonly count: number })[];
  /** What is wrong with the log itself, and where an election could not be checked. */
  faults: Verdicts;
  unproven: Ranges;

  // The producers.
  producers: readonly Client[];
  leaderOnlyAcks: boolean;
  produced: readonly Block[];
  /** Where it is certain that a record was acknowledged which consumers are owed. */
  acknowledged: Ranges;
  /** Acknowledged at offsets that `produced` has already: retries, or another leader's. */
  duplicates: readonly Block[];
  /** Where the log has been read, and holds what was acknowledged. */
  confirmed: Ranges;

  // The consumers.
  streams: readonly Stream[];
  listings: readonly Listing[];
  /** What proxies of version 1 have served. */
  receipts: readonly Receipt[];
  holds: readonly Hold[];
  lastHoldId: number;
  groups: readonly Group[];
  /** The log reader has listed them all, so any other is new. */
  hasAllGroups: boolean;
  outages: readonly Outage[];
  findings: readonly Finding[];
}
