/** A note is a fact in a cut. It still lacks its topic's name or id, and is not yet in a report. */
import type { Client, PositionFact, Run, StreamFact } from '@kafka-gatekeeper/audit';
import type { TopicRef } from './topics.ts';

/** The connection that a note is about. */
export interface NoteSource {
  readonly client: Client;
  readonly connection: number;
  /** The revision of the watched topics when the connection was opened. */
  readonly revision: number;
  /** When the client closed the connection. Left out if the broker or the proxy closed it first. */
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
  readonly runs: Run[];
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

/** How the resolving of a note's topic reports back to the live stream that the note came from. */
export interface ReportedStream {
  /** The topic id that the stream's reports have carried. */
  topicId: string | undefined;
  /** The stream's note was left out, so the next flush must report the stream again. */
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
  /** This is the connection's first stream on the partition since a policy last added a topic. */
  readonly isFirst: boolean;
  /** The tap has missed fetches before this stream. packing.ts adds the case of a late policy. */
  readonly midstream: boolean;
  /** Since its last report, the stream has asked for a new offset or has been sent records. */
  readonly moved: boolean;
  readonly leaderEpoch: number | undefined;
  readonly earlierEpochs: [epoch: number, end: number][] | undefined;
  readonly runs: Run[] | undefined;
  readonly withheld: [begin: number, end: number][] | undefined;
}

export type Note = ProducedNote | PositionNote | ListingNote | StreamNote;
