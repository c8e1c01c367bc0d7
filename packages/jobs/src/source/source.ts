/** Where a job's records come from: a file, or a topic. */
import type { RecordView } from '@kafka-gatekeeper/serde';

export interface FilePlace {
  /** The line on which the record starts, from 1. In a file without lines, the record's number. */
  readonly line: number;
}

export interface TopicPlace {
  readonly partition: number;
  readonly offset: number;
}

export type Place = FilePlace | TopicPlace;

export interface SourceRecord {
  readonly place: Place;
  /** It shares its bytes with its neighbours, so copy what you keep for long. */
  readonly view: RecordView;
}

/** How far a source has been read, in bytes of a file or offsets of a topic. */
export interface Progress {
  readonly done: number;
  /** Undefined for standard input. */
  readonly total: number | undefined;
}

export interface Source<Item extends SourceRecord = SourceRecord> {
  /** For messages: the file's path, or "topic NAME". */
  readonly name: string;
  /** True if the values are JSON that a person gave, which may stand for Avro or Protobuf. */
  readonly recordsAsJson: boolean;
  /** Yields the records some at a time. Call it once. */
  read(signal?: AbortSignal): AsyncGenerator<Item[]>;
  progress(): Progress;
}

export function describePlace(place: Place): string {
  return 'line' in place
    ? `line ${place.line}`
    : `partition ${place.partition}, offset ${place.offset}`;
}
