/** What the auditor's main thread and the monitors' worker thread send each other. */
import type { ConnectionOptions } from '@kafka-gatekeeper/kafka';
import type { SeriesId, SeriesView } from '@kafka-gatekeeper/monitors/view';
import type { RegistrySettings } from '@kafka-gatekeeper/serde';

export interface MonitorOptions {
  connection: ConnectionOptions;
  topicPrefix: string;
  rulesPath: string | undefined;
  gateway: string | undefined;
  schemaRegistry: RegistrySettings | undefined;
  monitorMemoryBytes: number;
  logLevel: string;
}

/** The worker sends one about every second, so a report also shows that it is alive. */
export interface Report {
  /** Every series of every topic, whichever replica reads it, with no windows. */
  readonly series: readonly SeriesView[];
  readonly usedBytes: number;
  /** The topics that this replica reads. */
  readonly topics: number;
  /** Those of them whose state could not be stored at the last attempt. */
  readonly unsavedTopics: number;
  /** The records that the worker has read since it started. */
  readonly records: number;
}

export type Question =
  | { kind: 'history'; series: SeriesId }
  | { kind: 'acknowledge'; series: SeriesId; by: string }
  | { kind: 'stop' };

export interface ToWorker {
  id: number;
  question: Question;
}

export type FromWorker =
  | { kind: 'report'; report: Report }
  | { kind: 'answer'; id: number; answer: unknown }
  | { kind: 'refusal'; id: number; cause: string };
