import { setFlagsFromString } from 'node:v8';
import { Command } from 'commander';
import type { CheckInput, CheckOptions } from '@kafka-gatekeeper/jobs/check';
import { addFileOptions, type FileFlags } from '../file-options.ts';
import { outputOption } from '../output-option.ts';
import { showProgress } from '../progress-bar.ts';
import { addRegistryOptions, registrySettings, type RegistryFlags } from '../registry-options.ts';
import { addSourceOptions, chosenTopic, openSource, type SourceFlags } from '../source-options.ts';

const CLIENT_ID = 'kafka-gatekeeper-check';

type CheckFlags = Omit<CheckOptions, 'showProgress'> & FileFlags & SourceFlags & RegistryFlags;

async function inputOf(
  file: string | undefined,
  flags: CheckFlags,
): Promise<CheckInput | undefined> {
  const choice = chosenTopic(file, flags, CLIENT_ID);
  if (file === undefined && choice === undefined) return undefined;
  const { describeEmpty } = await import('@kafka-gatekeeper/jobs/source');
  return {
    isTopic: choice !== undefined,
    whenEmpty: choice && describeEmpty(choice.selection),
    open: (rules) => openSource(file, { ...flags, rules }, CLIENT_ID),
  };
}

export function checkCommand(): Command {
  const command = new Command('check')
    .description(
      "Check rules, and try them on a file's or a topic's records with the proxy's engine",
    )
    .argument(
      '[file]',
      'a file of records, or - for standard input; with neither this nor --upstream, only the rules are checked',
    )
    .requiredOption('--rules <path>', 'a rule file, or a directory of them')
    .option('--against <path>', 'the rules in force, to show what would newly fail and newly pass')
    .option(
      '--gateway <name>',
      'whose rules to use; needed if the files name more than one gateway',
    )
    .option(
      '--topic <name>',
      'the topic of the records; needed with --upstream, or if the rules name more than one',
    )
    .addOption(outputOption())
    .addHelpText(
      'after',
      '\nWith --input base64, hex or raw, a key or a header may be bytes: base64:AAAAAAc= or hex:0000000007.' +
        '\nExits 0 when all is valid, and 1 on violations, on records of a topic that could not be read or, with no records, on fields that a schema lacks.' +
        '\nExits 2 on bad rules, bad usage, input with no record, or a cluster or schema registry that gives no answer.',
    );
  addSourceOptions(addFileOptions(command)).option(
    '--exhaustive',
    'with --until, read to the end of the topic, to find even the latest arrivals',
  );
  return addRegistryOptions(command).action(async (file: string | undefined, flags: CheckFlags) => {
    const { runCheck } = await import('@kafka-gatekeeper/jobs/check');
    // V8 would enlarge its young generation through a long run, which then only holds more garbage.
    setFlagsFromString('--semi-space-growth-factor=1');
    const options = { ...flags, registry: registrySettings(flags), showProgress };
    process.exitCode = await runCheck(await inputOf(file, flags), options);
  });
}
