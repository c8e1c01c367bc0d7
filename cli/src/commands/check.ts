import { Command, InvalidArgumentError, Option } from 'commander';
import type { CheckOptions } from '@kafka-gatekeeper/jobs/check';
import { addRegistryOptions, registrySettings, type RegistryFlags } from '../registry-options.ts';

function addHeader(text: string, headers: Record<string, string> = {}): Record<string, string> {
  const equals = text.indexOf('=');
  if (equals < 1) throw new InvalidArgumentError('Write it as NAME=VALUE.');
  return { ...headers, [text.slice(0, equals)]: text.slice(equals + 1) };
}

export function checkCommand(): Command {
  const command = new Command('check')
    .description("Check rules, and try them on sample records with the proxy's engine")
    .argument(
      '[file]',
      'a file of records, or - for standard input; without it, only the rules are checked',
    )
    .requiredOption('--rules <path>', 'a rule file, or a directory of them')
    .option(
      '--gateway <name>',
      'whose rules to use; needed if the files name more than one gateway',
    )
    .option('--topic <name>', 'the topic of the records; needed if the rules name more than one')
    .addOption(
      new Option(
        '--input <format>',
        "JSON Lines for any rule, one record's bytes a line in base64 or hex, or one raw record",
      )
        .choices(['json', 'base64', 'hex', 'raw'])
        .default('json'),
    )
    .addOption(
      new Option('--output <format>', 'how to report').choices(['text', 'json']).default('text'),
    )
    .option('--key <text>', 'the Kafka key of every record (default: none)')
    .option('--header <name=value>', 'a Kafka header of every record; may be repeated', addHeader)
    .option('--timestamp <time>', 'the Kafka timestamp of every record, in RFC 3339 (default: now)')
    .addHelpText(
      'after',
      '\nWith --input base64, hex or raw, a key or a header may be bytes: base64:AAAAAAc= or hex:0000000007.' +
        '\nExits 0 when all is valid, and 1 on violations or, with no file, on fields that a schema lacks.' +
        '\nExits 2 on bad rules, bad usage, input with no record, or a schema registry that gives no answer.',
    );
  return addRegistryOptions(command).action(
    async (file: string | undefined, flags: CheckOptions & RegistryFlags) => {
      const { runCheck } = await import('@kafka-gatekeeper/jobs/check');
      process.exitCode = await runCheck(file, { ...flags, registry: registrySettings(flags) });
    },
  );
}
