/** The flags with which a command reads its records from a topic, in place of a file. */
import type { ConnectionOptions } from '@kafka-gatekeeper/kafka';
import type { TopicSelection } from '@kafka-gatekeeper/jobs/source';
import type { Command } from 'commander';
import { parseCount, parseTime } from './flag-values.ts';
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
  if (since !== undefined && until !== undefined && since >= until)
    throw new Error('--since must be before --until');
  const selection = { topic, since, until, limit };
  return { upstream: connectionOptions({ ...flags, upstream }, clientId), selection };
}
