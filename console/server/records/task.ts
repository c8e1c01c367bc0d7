/**
 * The worker thread's side of a read. A feature's `NAME.task.ts` calls `runTask` once, and is given
 * only the records that the caller may see.
 */
import { parentPort, workerData } from 'node:worker_threads';
import {
  openTopic,
  type TopicRecord,
  type TopicSelection,
  type TopicSource,
} from '@kafka-gatekeeper/jobs/source';
import { KafkaClient, type ConnectionOptions } from '@kafka-gatekeeper/kafka';
import type { RecordView, RuleSet } from '@kafka-gatekeeper/rules';
import { SchemaRegistry, type RegistrySettings } from '@kafka-gatekeeper/serde';
import { messageOf } from '@kafka-gatekeeper/wire';
import type { Reader } from '../access/record-grants.ts';
import { HttpError } from '../http/http-error.ts';
import type { ReadLine, ReadProgress } from './read-stream.ts';
import { RecordFilter } from './record-filter.ts';
import { unpackRules, type PackedRules } from './rules-in-force.ts';
import { isNarrowed } from './topic-access.ts';

const PROGRESS_EVERY_MS = 200;

export interface TaskData {
  readonly input: unknown;
  readonly topic: string;
  readonly reader: Reader;
  readonly connection: ConnectionOptions;
  readonly topicPrefix: string;
  readonly schemaRegistry: RegistrySettings | undefined;
  readonly rules: PackedRules;
  readonly timeLimitMs: number;
}

export interface TopicRead {
  /** The topic that was checked against the caller's grants, and logged. */
  readonly topic: string;
  readonly topicPrefix: string;
  /** The rules in force for the topic, and for those that its dead letters can come from. */
  readonly rules: RuleSet | undefined;
  readonly registry: SchemaRegistry | undefined;
  /** Whether the caller's grants leave out some of the topic's records. */
  readonly narrowed: boolean;
  /** Aborts at the time limit. Return what you have by then: the thread is ended soon after. */
  readonly timeUp: AbortSignal;
  /** Opens the topic. The source yields only visible records, and reports its own progress. */
  open(selection?: Omit<TopicSelection, 'topic'>): Promise<TopicSource>;
  /** Any record fetched with this client must pass through `visible` before it is looked at. */
  readonly kafka: KafkaClient;
  visible<Item extends { view: RecordView }>(records: Item[], topic?: string): Promise<Item[]>;
  /** For a job that opens clients of its own. It must ask `filter` about every record. */
  readonly connection: ConnectionOptions;
  readonly filter: RecordFilter;
  report(progress: ReadProgress): void;
}

const send = (line: ReadLine<unknown>): void => parentPort!.postMessage(line);

async function prepareRead(data: TaskData): Promise<TopicRead> {
  const { topic, topicPrefix, reader, connection } = data;
  const timeUp = AbortSignal.timeout(data.timeLimitMs);
  const kafka = new KafkaClient(connection);
  const registry = data.schemaRegistry && new SchemaRegistry(data.schemaRegistry);
  const rules = await unpackRules(data.rules, { registry });
  const filter = new RecordFilter(reader, rules, topicPrefix);
  const narrowed = isNarrowed(reader, topic, rules?.rules ?? [], topicPrefix);
  const visible: TopicRead['visible'] = async (records, from = topic) => {
    await filter.prepare(
      from,
      records.map(({ view }) => view),
    );
    return records.filter(({ view }) => filter.mayRead(from, view));
  };

  let reportedAt = -Infinity;
  function report(progress: ReadProgress): void {
    if (performance.now() - reportedAt < PROGRESS_EVERY_MS) return;
    reportedAt = performance.now();
    send({ progress });
  }

  const open: TopicRead['open'] = async (selection) => {
    const source = await openTopic(kafka, { ...selection, topic });
    async function* read(signal?: AbortSignal): AsyncGenerator<TopicRecord[]> {
      for await (const records of source.read(signal)) {
        report(source.progress());
        yield await visible(records);
      }
    }
    return { ...source, read };
  };
  return {
    topic,
    topicPrefix,
    rules,
    registry,
    narrowed,
    timeUp,
    open,
    kafka,
    visible,
    connection,
    filter,
    report,
  };
}

/** The caller sees the message of any error. An `HttpError` can also name the faulty field. */
export async function runTask<Input, Result>(
  task: (input: Input, read: TopicRead) => Promise<Result>,
): Promise<void> {
  const data = workerData as TaskData;
  // The main thread ends this one. Until then it must stay alive, even with only `timeUp` to await.
  parentPort!.on('message', () => {});
  try {
    send({ result: await task(data.input as Input, await prepareRead(data)) });
  } catch (error) {
    send({ error: messageOf(error), field: error instanceof HttpError ? error.field : undefined });
  }
}
