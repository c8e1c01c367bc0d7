/** The flags that `browse` and `trace` share. */
import { Option, type Command } from 'commander';
import { addCsvOptions, inputOption, type FileFlags } from '../file-options.ts';
import { parseBytes, parseCount, parseDurationMs } from '../flag-values.ts';
import { addRegistryOptions, type RegistryFlags } from '../registry-options.ts';
import { addSourceOptions, type SourceFlags } from '../source-options.ts';
import { topicPrefixOption } from '../topic-prefix-option.ts';
import { parsedBy } from '../upstream-options.ts';

export interface FindFlags
  extends SourceFlags, RegistryFlags, Pick<FileFlags, 'input' | 'decimalMark' | 'dateOrder'> {
  where?: string;
  key?: string;
  partition?: number;
  offset?: number;
  order?: 'newest' | 'oldest';
  cursor?: string;
  maxMatches?: number;
  maxBytes?: number;
  timeout?: number;
  rules?: string;
  gateway?: string;
  topicPrefix: string;
  output: 'text' | 'json';
}

function parsePosition(text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new Error('expected a whole number, from 0');
}

export function addFindOptions(command: Command, output: FindFlags['output']): Command {
  const order = new Option(
    '--order <first>',
    'which end to read from (default: oldest with --offset, --since or --limit, and otherwise newest)',
  );
  const format = new Option('--output <format>', 'for people, or JSON Lines');
  command
    .argument('[file]', 'a file of records, in place of --upstream')
    .option('--topic <name>', 'the topic to search; for a file, the topic whose rules apply')
    .option('--where <cel>', 'a condition on self, kafka.key, kafka.headers and kafka.timestamp')
    .option('--key <text>', 'only records with this key')
    .option('--partition <number>', 'only this partition', parsedBy(parsePosition))
    .option('--offset <number>', 'start at this offset of --partition', parsedBy(parsePosition))
    .addOption(order.choices(['newest', 'oldest']))
    .option(
      '--max-matches <count>',
      'stop after this many (default: --limit, or else 100)',
      parsedBy(parseCount),
    )
    .option(
      '--max-bytes <size>',
      'stop after reading this much (default: 1GiB)',
      parsedBy(parseBytes),
    )
    .option('--timeout <time>', 'stop after this long (default: 1m)', parsedBy(parseDurationMs))
    .option('--cursor <text>', 'go on where the same search stopped')
    .option('--rules <path>', 'a rule file, or a directory of them')
    .option('--gateway <name>', 'use only the rules with this spec.gateway')
    .addOption(inputOption("a file's format, as for check"))
    .addOption(topicPrefixOption())
    .addOption(format.choices(['text', 'json']).default(output));
  return addRegistryOptions(addSourceOptions(addCsvOptions(command)));
}
