import { Command, InvalidArgumentError, Option } from 'commander';
import type { CheckOptions } from '@kafka-gatekeeper/jobs/check';

function addHeader(text: string, headers: Record<string, string> = {}): Record<string, string> {
  const equals = text.indexOf('=');
  if (equals < 1) throw new InvalidArgumentError('Write it as NAME=VALUE.');
  return { ...headers, [text.slice(0, equals)]: text.slice(equals + 1) };
}

export function checkCommand(): Command {
  return new Command('check')
    .description("Check rules, and try them on sample records with the proxy's engine")
    .argument(
      '[file]',
      'records as JSON Lines, or - for standard input; without it, only the rules are checked',
    )
    .requiredOption('--rules <path>', 'a rule file, or a directory of them')
    .option(
      '--gateway <name>',
      'whose rules to use; needed if the files name more than one gateway',
    )
    .option('--topic <name>', 'the topic of the records; needed if the rules name more than one')
    .addOption(
      new Option('--output <format>', 'how to report').choices(['text', 'json']).default('text'),
    )
    .option('--key <text>', 'the Kafka key of every record (default: none)')
    .option('--header <name=value>', 'a Kafka header of every record; may be repeated', addHeader)
    .option('--timestamp <time>', 'the Kafka timestamp of every record, in RFC 3339 (default: now)')
    .addHelpText(
      'after',
      '\nExits 0 when all is valid, 1 on violations and 2 on bad rules, bad usage or input with no record.',
    )
    .action(async (file: string | undefined, options: CheckOptions) => {
      const { runCheck } = await import('@kafka-gatekeeper/jobs/check');
      process.exitCode = await runCheck(file, options);
    });
}
