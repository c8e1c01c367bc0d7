/** What the log reader needs of a Kafka cluster. The simulator supplies its own implementation. */
import type { ReportOf } from '@kafka-gatekeeper/audit';
import type { FetchedBytes, PartitionId } from '@kafka-gatekeeper/kafka';
import type { MarkedRecord } from '@kafka-gatekeeper/stored';

type Bounds = NonNullable<ReportOf<'log'>['bounds']>;

interface PartitionRef extends PartitionId {
  readonly topicId: string;
}

/** What a survey found out about one partition. */
export interface Surveyed extends PartitionRef {
  readonly leaderId: number;
  /** Undefined if the partition's leader did not answer. */
  bounds?: Bounds;
  committed: [group: string, offset: number][];
}

/** One look at the audited partitions, and at the offsets that groups have committed on them. */
export interface Survey {
  readonly partitions: readonly Surveyed[];
  /** The expected topics that, according to the cluster, do not exist. */
  readonly deleted: ReadonlySet<string>;
  /** Whether every coordinator answered. If one failed, some groups may be missing. */
  readonly allGroups: boolean;
  /** The groups that have at least one member. */
  readonly withMembers: ReadonlySet<string>;
}

export interface SurveyScope {
  /** The audited topics that the ledgers already know. */
  readonly expected: ReadonlySet<string>;
  includes(topic: string, partition: number): boolean;
  /** The partition's latest leader epoch that its ledger knows of. */
  knownEpoch(partition: PartitionRef): number | undefined;
}

/**
 * Why records are fetched. `hash` reads all records of a range, and `probe` looks for the first
 * record that a consumer would get.
 */
export type FetchPurpose = 'hash' | 'probe';

export interface Cluster {
  survey(scope: SurveyScope): Promise<Survey>;
  /** Fetches from `offset`. Fails if the topic id or leader epoch has changed since the survey. */
  fetch(from: Surveyed, offset: number, purpose: FetchPurpose): Promise<FetchedBytes>;
  /** Resolves to a test of whether a marked record of the topic is withheld from consumers. */
  withheldIn(topic: string): Promise<(record: MarkedRecord) => boolean>;
}
