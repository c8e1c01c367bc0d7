/** What the world asks of the product. The files in ../product put the real one behind it. */
import type { RecordBatch } from '@kafka-gatekeeper/wire';
import type { Content } from './batch.ts';
import type { Log } from './log.ts';

export interface ClientFacts {
  readonly id: string;
  readonly software: string;
  /** The source address of this connection. */
  readonly address: string;
}

export interface PartitionOffset {
  readonly log: Log;
  readonly offset: number;
}

export interface FetchAnswer extends PartitionOffset {
  readonly error: 'out of range' | 'not leader' | undefined;
  readonly batches: readonly RecordBatch[];
}

export interface Produced extends PartitionOffset {
  readonly content: Content;
  readonly leaderOnly: boolean;
}

export interface Commit {
  readonly group: string;
  readonly member: string | undefined;
  readonly transactional: boolean;
  readonly offsets: readonly PartitionOffset[];
}

/** Each method is called as a request passes. What it returns is called with the response. */
export interface TappedConnection {
  produced(acknowledged: Produced): void;
  fetch(asked: readonly PartitionOffset[]): (written: readonly FetchAnswer[]) => void;
  heartbeat(group: string, member: string): void;
  lookUp(group: string, stable: boolean): (answered: readonly PartitionOffset[]) => void;
  list(where: 'earliest' | 'latest', answered: PartitionOffset): void;
  commit(commit: Commit): (accepted: boolean) => void;
  leave(group: string, member: string): void;
  close(byClient: boolean): void;
}

export interface TapOptions {
  readonly name: string;
  readonly intervalMs: number;
  /** The policy's `reportEvery.offsets`. */
  readonly grid: number;
  readonly overloaded: boolean;
  /** The proxy is of the release that wrote version 1 reports. */
  readonly isOutdated: boolean;
  readonly trustsAddresses: boolean;
  /** The proxy's own clock, which is skewed. */
  readonly now: () => number;
  /** The id that the topic has now. */
  readonly topicId: () => string;
}

/** Reports are given as they stand in the report topic. */
export interface Tap {
  connect(client: ClientFacts): TappedConnection;
  mark(): string[];
  flush(final: boolean): string[];
}
