/** The flags that say how a file of records is read. */
import type { FileOptions } from '@kafka-gatekeeper/jobs/source';
import { InvalidArgumentError, Option, type Command } from 'commander';

export type FileFlags = Omit<FileOptions, 'rules' | 'limit'>;

function addHeader(text: string, headers: Record<string, string> = {}): Record<string, string> {
  const equals = text.indexOf('=');
  if (equals < 1) throw new InvalidArgumentError('Write it as NAME=VALUE.');
  return { ...headers, [text.slice(0, equals)]: text.slice(equals + 1) };
}

export function inputOption(description: string): Option {
  const formats = ['json', 'csv', 'avro', 'base64', 'hex', 'raw'];
  return new Option('--input <format>', description).choices(formats);
}

export function addCsvOptions(command: Command): Command {
  const mark = new Option(
    '--decimal-mark <mark>',
    'in CSV, what comes before the fraction of a number',
  );
  const order = new Option('--date-order <order>', 'in CSV, how to read a date such as 01/02/2024');
  return command
    .addOption(mark.choices(['point', 'comma']))
    .addOption(order.choices(['dmy', 'mdy']));
}

export function addFileOptions(command: Command): Command {
  const input = inputOption(
    "JSON, CSV, an Avro container, one record's bytes a line in base64 or hex, or one raw record (default: json, csv or avro, by the file's content and name)",
  );
  return addCsvOptions(command)
    .addOption(input)
    .option('--key <text>', 'the Kafka key of every record (default: none)')
    .option('--header <name=value>', 'a Kafka header of every record; may be repeated', addHeader)
    .option(
      '--timestamp <time>',
      'the Kafka timestamp of every record, in RFC 3339 (default: now)',
    );
}
