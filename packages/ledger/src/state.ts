/**
 * All that the ledger keeps about one partition. It is plain JSON, so that a snapshot can hold it.
 *
 * A field named `at` or `after`, or ending in those words, is an offset in the report topic.
 * A field ending in `Ms` is a reading of the ledger's clock, and `seenMs` is the reading when a
 * report last brought news of the object. order.ts explains both kinds of time.
 */
import type { ReportOf } from '@kafka-gatekeeper/audit';
import type { Moment } from './order.ts';
import type { Range, Ranges } from './ranges.ts';
import type { Verdicts } from './verdicts.ts';
import type { Finding } from './view/schemas.ts';

export type Policy = NonNullable<ReportOf<'log'>['policy']>;

/** A Kafka client, and the proxy that saw it. A field that is not known is empty. */
export interface ClientIdentity {
  readonly id: string;
  readonly principal: string;
  readonly software: string;
  readonly address: string;
  /** `host`, `facility` and `advertised` are the reporter's machine, zone and address. */
  readonly host: string;
  readonly facility: string;
  readonly advertised: string;
}

/** The smallest range of offsets that a reporter has hashed, with its record count and hash. */
export interface Block extends Range {
  readonly count: number;
  readonly summary: number;
  readonly at: number;
  /** For how many rounds the block has been final and awaited a comparison. Null if none is due. */
  roundsWaited: number | null;
}

/** Offsets at each of which a broker acknowledged a record to a proxy. */
export interface Tally extends Range {
  /** How many of the records the proxy marked as quarantined. */
  readonly quarantined: number;
  /** The records belong to transactions, which may have been aborted. */
  readonly transactional: boolean;
}

/** How the records that a consumer got compare with those that the producer sent. */
export interface HashComparison {
  /** Blocks that are not compared yet, oldest first. An offset that was sent twice is in two. */
  unchecked: readonly Block[];
  matched: Ranges;
  differs: Ranges;
}

/**
 * A series of consecutive fetches of the partition on one connection. The client was sent every
 * offset from `begin` to `end`. A fetch at any other offset, as after a seek, begins a new stream.
 */
export interface FetchStream extends HashComparison {
  readonly client: ClientIdentity;
  readonly connection: number;
  readonly begin: number;
  /** The offset that the latest fetch asked for. */
  fetchOffset: number;
  end: number;
  readonly firstFetch: Moment;
  /** The latest fetch that asked for a new offset. */
  lastFetch: Moment;
  /** The client was still fetching, perhaps with nothing to get, after this report offset. */
  fetchingAfter: number;
  /** When the client closed the connection, or began another stream on the connection. */
  ended: Moment | null;
  /** `resting` is open with no recent fetch. `lost` means that the proxy's reports broke off. */
  state: 'fetching' | 'resting' | 'closed' | 'lost';
  /** The broker answered the latest fetch with OFFSET_OUT_OF_RANGE. */
  outOfRange: boolean;
  /** The connection may have been sent records below `begin` that no proxy reported. */
  readonly startUnseen: boolean;
  /** Where the previous stream on this connection stopped. Null for a connection's first stream. */
  readonly jumpedFrom: number | null;
  /** The previous stream ended in OFFSET_OUT_OF_RANGE, so Kafka forced the jump. */
  readonly afterOutOfRange: boolean;
  /** The groups that had already committed past `begin` when this stream began. */
  readonly groupsAhead: readonly string[];
  /** Ids of assignments that committed beyond what this connection was sent, once for each time. */
  overtakenBy: readonly number[];
  seenMs: number;

  /**
   * Until the ledger's clock passes this reading, round/owners.ts traces the stream in every round:
   * it works out `ownerIds`, `ownerUnknown`, `origin` and `priorEnd` again. Null once that has
   * ended.
   */
  traceUntilMs: number | null;
  /** The ids of the assignments that the stream may belong to. */
  ownerIds: readonly number[];
  /**
   * No member's lookup is sure to explain the stream, so any reader with its client id may own it.
   */
  ownerUnknown: boolean;
  /**
   * Why the stream begins at `begin`. `explained`: a lookup or an earlier stream leads there.
   * `auto-reset`: the group had no offset, and `auto.offset.reset` may have chosen the start.
   * `unexplained`: nothing leads there, so the client may have called seek().
   */
  origin: 'explained' | 'auto-reset' | 'unexplained';
  /** How far the streams that lead to this one got. Below that, the client may be reading again. */
  priorEnd: number;
  /** A later stream is sure to carry on from this one. */
  hasSuccessor: boolean;
}

/** An OffsetFetch has told a client its group's committed offset. */
export interface OffsetLookup {
  readonly client: ClientIdentity;
  readonly connection: number;
  /** -1 if the group had no offset. */
  readonly offset: number;
  readonly when: Moment;
  /** The client made other lookups just before this one, which are not kept. */
  readonly earlierOmitted: boolean;
  /**
   * When the member looked up again, or made its second commit. This lookup cannot explain a stream
   * that begins after that.
   */
  superseded: Moment | null;
  readonly seenMs: number;
}

/** ListOffsets has told a client where the log begins or ends, or where it stood at some time. */
export interface ListedOffset {
  readonly client: ClientIdentity;
  readonly offset: number;
  /** The client asked for the log start offset. */
  readonly earliest: boolean;
  readonly when: Moment;
  readonly seenMs: number;
}

/**
 * The time for which one committer has the partition. The committer is a group member, or a
 * connection that commits with no member id, as manual assignment and admin tools do.
 */
export interface Assignment {
  readonly id: number;
  readonly group: string;
  /** Null if the committer is no member. Empty for a member whose transactions do not name it. */
  memberId: string | null;
  connection: number;
  /** Null while only the member's transactions have been seen, which come from its producer. */
  client: ClientIdentity | null;
  fromV1Proxy: boolean;
  hasLookup: boolean;
  /** The recent lookups that changed the committer's position. */
  lookups: readonly OffsetLookup[];
  /** When the latest lookup came, even one that only repeated the committer's position. */
  lastLookup: Moment | null;
  /** The member's latest lookup may not have led to any of the known streams. */
  mayHaveNoStream: boolean;
  /** The earliest value that `readingSince` has had. */
  began: Moment;
  /**
   * When the last of `lookups` came or, with none, the earliest that the committer can have begun.
   */
  readingSince: Moment;
  /** When the latest lookup, commit or transaction came. */
  lastEvent: Moment;
  /** When the member left, or another committer took the partition over. */
  ended: Moment | null;
  /** The member itself told the coordinator that it was leaving. */
  hasLeft: boolean;
  /**
   * The proxy that the latest final commit went through, and where the log ended after the
   * committer's first commit through that proxy.
   */
  lastProxy: { readonly id: number; readonly logEndOnArrival: number } | null;
  /** The offsets that this committer has moved its group past. */
  passed: Ranges;
  /** The offset that the committer last looked up or committed. -1 if the group had no offset. */
  position: number | null;
  /** How many of the committer's commits have changed `position`. */
  commitCount: number;
  committedSinceLookup: boolean;
  finalCommitCount: number;
  seenMs: number;
}

/** An offset that TxnOffsetCommit has sent. It never takes effect if its transaction aborts. */
export interface TxnCommit {
  /** Null if the request names no member. */
  readonly assignmentId: number | null;
  readonly offset: number;
  readonly when: Moment;
  /** The proxy left out lower offsets that were sent just before this one. */
  readonly earlierOmitted: boolean;
}

/** A move of a group's committed offset. Each commit is judged on its own. */
export interface Commit {
  /** Null for an inferred commit: the group's new offset was seen, but no proxy saw the request. */
  readonly assignmentId: number | null;
  /** The committer's offset before this commit. -1 if the group had none, and null if not known. */
  readonly from: number | null;
  readonly to: number;
  /** The assignment's `readingSince` at the time of the commit. */
  readonly readingSince: Moment;
  /** The assignment's `commitCount`, this commit included. */
  readonly ordinal: number;
  readonly isFirstSinceLookup: boolean;
  readonly when: Moment;
  /** This commit also stands for lower ones that came just before, and are not kept. */
  readonly earlierOmitted: boolean;
  /**
   * How sure it is that `assignmentId` made the commit. It is `likely` if a transaction names no
   * member but only one fits, and `unsure` if another may have made it.
   */
  readonly committer: 'known' | 'likely' | 'unsure';
  /**
   * The log's bounds in the two rounds after the commit was reported. Only the second round is sure
   * to have read them after the commit.
   */
  logBounds: readonly Range[];
  /** How the log and the group stood when the commit became final. Null until then. */
  final: {
    readonly log: Range;
    /** The group's offset before the commit: `from`, or else the best that is known. */
    readonly previousOffset: number | null;
    readonly bypassBelow: number;
    readonly maybePassed: Ranges;
    readonly seenMs: number;
  } | null;
}

/** A reader known from `interval` reports, which say what it got but name no connection. */
export interface IntervalReader extends HashComparison {
  readonly client: ClientIdentity;
  received: Ranges;
  seenMs: number;
}

/** One consumer group on the partition. */
export interface Group {
  readonly name: string;
  /** The first offset that the group is expected to read. The first frozen verdict fixes it. */
  start: number | null;
  /**
   * Where the log began shortly before the group appeared. Null if it may be older than the audit.
   */
  readonly logStartWhenNew: number | null;
  /** Where the log ended when a policy began to require the group. */
  requiredFrom: number | null;
  /** The group's committed offset, as the log reader last saw it. */
  committedOffset: number | null;
  /** Whether the group had members when the log reader last saw its offset. */
  hasMembers: boolean;
  /** The latest lookups by clients not known as members, kept in case such a client commits. */
  nonMemberLookups: readonly OffsetLookup[];
  hasHadMembers: boolean;
  /** The last client that was seen to read for the group by manual assignment. */
  manualConsumer: ClientIdentity | null;
  /** Offsets sent in transactions. Each becomes a commit once the group's offset shows it. */
  txnCommits: readonly TxnCommit[];
  /** The commits whose verdicts may still change. */
  commits: readonly Commit[];
  /** What the application itself reports that it has processed, and jumped over. */
  application: (IntervalReader & { jumps: Ranges }) | null;

  /** Verdicts that outlast their evidence: those of removed commits, expired offsets and doubts. */
  frozenVerdicts: Verdicts;
  /** Frozen verdicts below this offset were deleted to save memory. */
  forgottenBelow: number;
  /** The group's offset after its last final commit. */
  finalOffset: number | null;
  /** The highest offset of any final commit, cut to where the log ended at the time. */
  highestOffset: number;
  /** No proxy reported the commit that took the group to `finalOffset`. */
  movedUnseen: boolean;
  /** A member that goes around the gateway may have read up to this offset. */
  bypassBelow: number;
  /** Offsets that an unseen commit may have passed, before the group's offset went back again. */
  maybePassed: Ranges;
  /** How many offsets were sent more than once, on streams that are no longer kept. */
  redelivered: number;

  /** The verdicts that `judgeGroup` last returned. */
  verdicts: Verdicts;
  /** Ranges whose verdict depends on whether they hold a record for consumers. */
  rangesToProbe: Ranges;
  /** Unverifiable ranges that a user has acknowledged. */
  acknowledgedDoubts: Ranges;
  /**
   * Null while the group has no lag. The group has not passed `end`, which was the high watermark
   * at `sinceMs`, and has stood at `position` since `movedMs`.
   */
  lag: { end: number; sinceMs: number; position: number; movedMs: number } | null;
  stalled: boolean;
  seenMs: number;
}

/** Between the report offsets `after` and `at`, some traffic went unreported. */
export interface ReportGap {
  /** The proxy whose reports are missing. Null if the gap is not one proxy's. */
  readonly proxy: number | null;
  readonly after: number;
  readonly at: number;
  /**
   * The gap concerns the clients of every proxy that advertises this address, or all clients if the
   * address is empty. With null it concerns only `clients`: see `isFullProxyDrop`.
   */
  readonly advertised: string | null;
  /** Clients that the gap concerns, whichever address they use. */
  readonly clients: readonly ClientIdentity[];
  /** No unreported record lies at or above this offset. Null until the gap is final. */
  doubtBelow: number | null;
}

/** A change of leader. The records of `epoch` end at `endOffset`, where the next leader wrote on. */
export interface Election {
  readonly epoch: number;
  readonly endOffset: number;
  /** The election happened between these two report offsets. */
  readonly after: number;
  readonly at: number;
  /** The new leader is not known to have been in sync, so it may lack acknowledged records. */
  readonly mayBeUnclean: boolean;
  /** How far the old leader's log may have reached, going by the reports that can be about it. */
  oldLeaderEnd: number;
}

export interface Partition {
  readonly topic: string;
  readonly partition: number;
  /** Empty until a report gives the id. */
  topicId: string;
  /** `unconfirmed` means that the proxies' reports name the partition, but not the log reader's. */
  state: 'unconfirmed' | ReportOf<'log'>['state'];
  /** The report offset at which the partition entered its state. */
  stateAt: number;
  seenMs: number;
  policy: Policy | null;

  // The log, as the log reader last saw it.
  start: number;
  highWatermark: number;
  end: number;
  epoch: number | null;
  /** The leader of `epoch` was still the leader after this report offset was written. */
  leaderSeenAfter: number;
  inSync: readonly number[];
  elections: readonly Election[];
  /** For each recent leader epoch, how far consumers were sent its records. */
  fetchedEpochEnds: readonly (readonly [epoch: number, end: number])[];
  /** The moves of the log start offset that are not final yet. */
  startMoves: readonly { readonly offset: number; readonly at: number }[];
  /** The log start offset after the last final move. */
  expiredBelow: number;
  /**
   * `offset` is where the log began some minutes ago, which is the lowest that a new group can have
   * started from. `next` is a later log start offset, which replaces `offset` once it is as old.
   */
  formerStart: { readonly offset: number; readonly next: number; readonly seenMs: number } | null;
  /** Offsets that hold nothing for a consumer, such as transaction markers and aborted records. */
  emptyRanges: Ranges;
  /** Some offsets at which the log reader has found a record that consumers should get. */
  knownRecords: readonly number[];
  /** Quarantined records that the proxies kept from consumers. */
  withheld: readonly (Range & { readonly count: number })[];
  /** Ranges that are truncated or corrupt in the log itself, and so for every group. */
  logFaults: Verdicts;
  /** Ranges that an election may have replaced, where the log can no longer tell. */
  electionDoubts: Ranges;

  /** Some of the clients that have produced to the partition, for findings to name. */
  producers: readonly ClientIdentity[];
  /** Some producer has used acks=1, with which even a clean election can lose records. */
  leaderOnlyAcks: boolean;
  /** The blocks that brokers acknowledged to producers, in order and with no overlap. */
  produced: readonly Block[];
  /**
   * Offsets at which a record was acknowledged that no abort or quarantine can keep from consumers.
   */
  ackedRecords: Ranges;
  /** Blocks acknowledged at offsets that `produced` already has: a retry, or another leader's. */
  producedAgain: readonly Block[];
  /** The offsets at which the log reader has found just what was acknowledged to producers. */
  confirmedInLog: Ranges;
  /** In order and with no overlap. */
  tallies: readonly Tally[];
  /**
   * Every proxy has reported what it produced below `offset`. `next` was the high watermark at `at`,
   * and replaces `offset` once that is final.
   */
  reportedBelow: { readonly offset: number; readonly next: number; readonly at: number };

  streams: readonly FetchStream[];
  listedOffsets: readonly ListedOffset[];
  /** What proxies of version 1 have served to each client id. */
  v1Readers: readonly IntervalReader[];
  assignments: readonly Assignment[];
  lastAssignmentId: number;
  groups: readonly Group[];
  /** The log reader has listed every group of the partition, so any other group is new. */
  hasAllGroups: boolean;
  gaps: readonly ReportGap[];
  findings: readonly Finding[];
}
