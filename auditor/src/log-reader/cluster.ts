/** What the log reader needs of a Kafka cluster. The simulator has one of its own. */
import type { ReportOf } from '@kafka-gatekeeper/audit';
import type { MarkedRecord } from '@kafka-gatekeeper/stored';

export type Bounds = NonNullable<ReportOf<'log'>['bounds']>;

export interface PartitionRef {
  readonly topic: string;
  readonly topicId: string;
  readonly partition: number;
}

export interface Surveyed extends PartitionRef {
  readonly leaderId: number;
  /** Undefined when its leader did not answer. */
  bounds?: Bounds;
  committed: [group: string, offset: number][];
}

export interface Survey {
  readonly partitions: readonly Surveyed[];
  /** Those of the expected topics that the cluster says do not exist. */
  readonly deleted: ReadonlySet<string>;
  readonly allGroups: boolean;
  readonly withMembers: ReadonlySet<string>;
}

export interface SurveyScope {
  readonly expected: ReadonlySet<string>;
  includes(topic: string, partition: number): boolean;
  /** The last leader epoch that the ledger knows. */
  knownEpoch(partition: PartitionRef): number | undefined;
}

export interface Fetched {
  readonly records: Buffer;
  readonly aborted: readonly { producerId: number; firstOffset: number }[];
}

export interface Cluster {
  survey(scope: SurveyScope): Promise<Survey>;
  /** Fails unless the topic id and the leader epoch are still those of the survey. */
  fetch(from: Surveyed, offset: number, purpose: 'hash' | 'probe'): Promise<Fetched>;
  /** Whether a marked record of the topic is withheld from consumers. */
  withheldIn(topic: string): Promise<(record: MarkedRecord) => boolean>;
}
