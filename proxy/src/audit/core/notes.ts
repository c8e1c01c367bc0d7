/** What a cut holds: facts that do not yet have their topic's name and id, or their report. */
import type { Client, PositionFact, Run, StreamFact } from '@kafka-gatekeeper/audit';
import type { Topic } from './topics.ts';

/** The connection that a note is about. */
export interface Source {
  readonly client: Client;
  readonly connection: number;
  /** The revision of the watched topics when it was opened. */
  readonly revision: number;
  /** When the client closed it. Left out if the broker or the proxy closed it first. */
  closedTick?: number;
}

interface About {
  readonly source: Source;
  readonly topic: Topic;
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

/** What a stream learns when its report is placed, and needs for the next one. */
export interface ReportedStream {
  /** The id that its reports have carried. */
  topicId: string | undefined;
  /** Its report had to be left out. */
  reportAgain(): void;
  /** It may not go on, so the connection's next fetch begins another, as `midstream`. */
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
  /** It is the connection's first on the partition since the policies last grew. */
  readonly isFirst: boolean;
  /** The tap has missed fetches before it. Whether the policy came too late is known only later. */
  readonly midstream: boolean;
  /** It has asked for a new offset, or was sent something, since its last report. */
  readonly moved: boolean;
  readonly leaderEpoch: number | undefined;
  readonly earlierEpochs: [epoch: number, end: number][] | undefined;
  readonly runs: Run[] | undefined;
  readonly withheld: [begin: number, end: number][] | undefined;
}

export type Note = ProducedNote | PositionNote | ListingNote | StreamNote;
