/**
 * What really happened in one history. The world writes it, and the oracle reads it.
 * Every time is in milliseconds of the world's own clock, and NEVER stands for "not yet".
 */
export const NEVER = Infinity;

/** One run of a client program. */
export interface Party {
  readonly name: string;
  /** All that a proxy can know it by. Clients with equal identities look alike. */
  readonly identity: string;
  readonly group: string | undefined;
  /** False for admin tools, manual assignment and readers with no group. */
  readonly isMember: boolean;
}

/** A proxy, as far as the oracle cares. */
export interface Witness {
  /** What the proxy saw before this time has reached the report topic. */
  reportedUntil: number;
  /** When it sent each flush's mark, and when it cut the flush. */
  readonly flushes: readonly { readonly markedAt: number; readonly cutAt: number }[];
  /** The times in which it may have had to leave out what it saw. */
  readonly gaps: readonly Disturbance[];
}

/** What one offset held. After a truncation, an offset has had several entries. */
export class Entry {
  readonly offset: number;
  readonly kind: 'record' | 'aborted' | 'marker';
  readonly writtenAt: number;
  readonly transactional: boolean;
  /** Left out when no proxy saw the producer's acknowledgement. */
  acknowledged: { by: Witness; at: number } | undefined;
  /** The log holds something other than what the producer sent. */
  storedCorrupt = false;
  /** The clients whose fetch response held something other than what the log does. */
  sentCorruptTo: Party[] | undefined;
  /** The record was sent through a proxy that reports streams. Version 1 reports prove nothing. */
  isInStream = false;
  wasRetried = false;
  compacted = false;
  truncatedAt = NEVER;
  expiredAt = NEVER;
  readonly sentTo: Party[] = [];

  constructor(offset: number, kind: Entry['kind'], writtenAt: number, transactional: boolean) {
    this.offset = offset;
    this.kind = kind;
    this.writtenAt = writtenAt;
    this.transactional = transactional;
  }
}

/** A commit that took effect. */
export interface Commit {
  readonly at: number;
  readonly offset: number;
  readonly by: Party;
  readonly isReset: boolean;
  /** A reset that no lookup went before. */
  readonly isBlind: boolean;
  /** The commit went through the gateway, and was not in a transaction. */
  readonly isPlain: boolean;
}

/** What became of one entry in one group. */
export class Fate {
  handedAt = NEVER;
  handedIntact = false;
  /** When a member that had been handed it first committed past it. */
  vouchedAt = NEVER;
  vouchedAroundGateway = false;
  /** When that showed. A transaction or a bypass shows only once somebody looks the offset up. */
  vouchShownAt = NEVER;
  jumpedAt = NEVER;
  /** The clients that jumped over the record, to an offset that they had already been sent. */
  jumpedInsideBufferBy: Party[] | undefined;
  /** The commits that took the group past it while nobody had vouched for it. */
  readonly passes: Commit[] = [];
}

export class GroupTruth {
  readonly name: string;
  readonly isRequired: boolean;
  /** The group's start: where its first committer began, or 0 if the policy requires the group. */
  owesFrom = NEVER;
  /** The lowest offset that any of its members ever stood at. It owes nothing below. */
  lowestPosition = NEVER;
  readonly commits: Commit[] = [];
  /** The offsets that were sent in transactions, whether those were then committed or aborted. */
  readonly transactions: Pick<Commit, 'at' | 'offset' | 'by'>[] = [];
  longestWaitMs = 0;
  readonly #fates = new Map<Entry, Fate>();

  constructor(name: string, isRequired: boolean) {
    this.name = name;
    this.isRequired = isRequired;
    if (isRequired) this.owesFrom = this.lowestPosition = 0;
  }

  fateOf(entry: Entry): Fate {
    let fate = this.#fates.get(entry);
    if (!fate) this.#fates.set(entry, (fate = new Fate()));
    return fate;
  }
}

/** A new leader writes on from `offset`. */
export interface Election {
  readonly at: number;
  readonly offset: number;
  readonly isClean: boolean;
}

export class PartitionTruth {
  readonly topicId: string;
  readonly partition: number;
  /** For each offset, all that it ever held, oldest first. */
  readonly entries: Entry[][] = [];
  readonly groups = new Map<string, GroupTruth>();
  readonly fetchers = new Set<Party>();
  readonly elections: Election[] = [];
  deletedAt = NEVER;
  /** When the auditor saw its bounds, in a look that reached the report topic. */
  readonly surveyedAt: number[] = [];

  constructor(topicId: string, partition: number) {
    this.topicId = topicId;
    this.partition = partition;
  }
}

/** Something that the world did which leaves an honest audit in doubt. */
export interface Disturbance {
  readonly cause:
    | 'lost proxy'
    | 'overloaded proxy'
    | 'outdated proxy'
    | 'bypass'
    | 'unclean election'
    | 'topic made again'
    | 'forward seek'
    | 'refetch on a new connection'
    | 'handover between members with one client id'
    | 'second start with no offset'
    | 'lookup that was never reported'
    | 'commit with no member on a new connection';
  readonly since: number;
  until: number;
  /** Each of these narrows it, where it is given. */
  readonly partition?: PartitionTruth;
  readonly group?: string;
  readonly begin?: number;
  readonly end?: number;
}

export class Truth {
  readonly intervalMs: number;
  readonly deadlineMs: number;
  readonly faults: ReadonlySet<string>;
  readonly partitions: PartitionTruth[] = [];
  readonly proxies: Witness[] = [];
  readonly disturbances: Disturbance[] = [];
  /** When the auditor took each look at the cluster that reached the report topic. */
  readonly surveys: number[] = [];

  constructor(faults: ReadonlySet<string>, intervalMs: number, deadlineMs: number) {
    this.faults = faults;
    this.intervalMs = intervalMs;
    this.deadlineMs = deadlineMs;
  }
}
