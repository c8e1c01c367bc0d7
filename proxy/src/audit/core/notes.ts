/**
 * A note is something that the tap has seen and not yet reported. It has only its topic's name or
 * id, and gets the other before it goes into a report.
 */
import type { Client, PositionFact, ProducedFact, Run, StreamFact } from '@kafka-gatekeeper/audit';
import type { TopicRef } from './topics.ts';

/** The connection that a note is about. */
export interface NoteSource {
  readonly client: Client;
  readonly connection: number;
  /** The value of `WatchedTopics.revision` when the connection was opened. */
  readonly revision: number;
  /**
   * The tap's request count (tick) when the client closed the connection. Left out if the broker or
   * the proxy closed it first.
   */
  closedTick?: number;
}

interface About {
  readonly source: NoteSource;
  readonly topic: TopicRef;
  readonly partition: number;
}

export interface ProducedNote extends About {
  readonly kind: 'produced';
  readonly conditional: boolean;
  readonly leaderOnly: boolean;
  readonly origin: ProducedFact['origin'];
  readonly runs: Run[];
  /** Only for the runs that have quarantined records. */
  quarantined?: Map<Run, NonNullable<ProducedFact['quarantined']>>;
}

export interface PositionNote extends About {
  readonly kind: 'position';
  readonly event: PositionFact['event'];
  readonly group: string;
  readonly member: string | undefined;
  tick: number;
  offset: number;
  thinned?: true;
}

export interface ListingNote extends About {
  readonly kind: 'listing';
  readonly tick: number;
  readonly earliest: true | undefined;
  readonly offset: number;
}

/** The live stream behind a note, as `TopicResolver` updates it once the topic is looked up. */
export interface ReportedStream {
  /** The topic id that the stream's reports have carried. */
  topicId: string | undefined;
  /**
   * Makes the next flush report the stream even if it is unchanged, since its note was left out.
   */
  reportAgain(): void;
  /** Ends the stream. The connection's next fetch begins another, which is marked `midstream`. */
  discard(): void;
}

export interface StreamNote extends About {
  readonly kind: 'stream';
  readonly stream: ReportedStream;
  readonly firstTick: number;
  readonly lastTick: number;
  readonly begin: number;
  readonly asked: number;
  readonly end: number;
  readonly state: StreamFact['state'];
  readonly outOfRange: boolean;
  /** True for the connection's first stream on the partition since a policy last added a topic. */
  readonly isFirst: boolean;
  /**
   * True if the tap may have missed fetches before this stream. The report also sets `midstream` if
   * the connection is older than the topic's policy.
   */
  readonly midstream: boolean;
  /** True if the stream has asked for a new offset or been sent records since its last report. */
  readonly moved: boolean;
  readonly leaderEpoch: number | undefined;
  readonly earlierEpochs: [epoch: number, end: number][] | undefined;
  readonly runs: Run[] | undefined;
  readonly withheld: [begin: number, end: number][] | undefined;
}

export type Note = ProducedNote | PositionNote | ListingNote | StreamNote;
