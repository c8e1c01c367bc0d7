/** The flags with which a command reads its records from a topic, in place of a file. */
import { KafkaClient, type ConnectionOptions } from '@kafka-gatekeeper/kafka';
import type { FileOptions, Source, TopicSelection } from '@kafka-gatekeeper/jobs/source';
import type { Command } from 'commander';
import { parseCount, parseTime, requireSinceBeforeUntil } from './flag-values.ts';
import {
  addUpstreamOptions,
  connectionOptions,
  parsedBy,
  type UpstreamFlags,
} from './upstream-options.ts';

export interface SourceFlags extends Partial<UpstreamFlags> {
  topic?: string;
  since?: number;
  until?: number;
  limit?: number;
  exhaustive?: boolean;
}

export interface TopicChoice {
  readonly upstream: ConnectionOptions;
  readonly selection: TopicSelection;
}

/** The command declares `--topic` itself, because that flag also has a meaning for a file. */
export function addSourceOptions(command: Command): Command {
  command
    .option('--since <7d|time>', "read the topic's records from this time on", parsedBy(parseTime))
    .option('--until <7d|time>', 'and up to this time', parsedBy(parseTime))
    .option('--limit <count>', 'read no more records than this', parsedBy(parseCount));
  return addUpstreamOptions(command, { required: false });
}

/** Returns undefined if the flags name no cluster, so that the records come from a file. */
export function chosenTopic(
  file: string | undefined,
  flags: SourceFlags,
  clientId: string,
): TopicChoice | undefined {
  const { upstream, topic, since, until, limit } = flags;
  if (upstream === undefined) {
    if (since !== undefined || until !== undefined)
      throw new Error('--since and --until need --upstream and --topic');
    return undefined;
  }
  if (file !== undefined) throw new Error('give a file or --upstream, not both');
  if (topic === undefined) throw new Error('--upstream needs --topic');
  requireSinceBeforeUntil(flags);
  const selection = { topic, since, until, limit };
  return { upstream: connectionOptions({ ...flags, upstream }, clientId), selection };
}

export interface OpenedSource extends Disposable {
  readonly source: Source;
}

/** Opens the file or the topic. Disposing of it prints what a topic's read has passed over. */
export async function openSource(
  file: string | undefined,
  flags: SourceFlags & FileOptions,
  clientId: string,
): Promise<OpenedSource> {
  const { openFile, openTopic } = await import('@kafka-gatekeeper/jobs/source');
  const choice = chosenTopic(file, flags, clientId);
  if (choice === undefined) {
    if (file === undefined) throw new Error('give a file of records, or --upstream and --topic');
    return { source: await openFile(file, flags), [Symbol.dispose]() {} };
  }
  const forFile = (['input', 'key', 'header', 'timestamp'] as const).find((name) => name in flags);
  if (forFile) throw new Error(`--${forFile} is for a file. A topic's records have their own`);

  using cleanUps = new DisposableStack();
  const kafka = cleanUps.adopt(new KafkaClient(choice.upstream), (client) => client.close());
  const source = await openTopic(kafka, { ...choice.selection, stopEarly: !flags.exhaustive });
  cleanUps.defer(() => {
    for (const warning of source.warnings()) console.error(`warning: ${warning}`);
  });
  return Object.assign(cleanUps.move(), { source });
}
