import { Command, Option } from 'commander';
import { repeatable } from '../flag-values.ts';
import {
  addLetterOptions,
  byOption,
  clearProgress,
  letterOptions,
  reasonOption,
  type LetterFlags,
} from '../letter-options.ts';
import { outputOption } from '../output-option.ts';

interface ReplayFlags extends LetterFlags {
  set?: string[];
  unset?: string[];
  overwrite?: boolean;
  from?: string;
  reason?: string;
  repeats?: 'send' | 'discard';
  dryRun?: boolean;
  includeDelivered?: boolean;
  includeTransactional?: boolean;
  output: 'text' | 'json';
}

export function replayCommand(): Command {
  const command = new Command('replay')
    .description('Send back the withheld and refused records that the gateway would deliver now')
    .option('--set <field=expr>', 'repair a field with a CEL expression (repeatable)', repeatable)
    .option('--unset <field>', 'repair by removing a field (repeatable)', repeatable)
    .option('--overwrite', 'let --set and --unset change valid values, and add unknown fields')
    .addOption(
      new Option(
        '--from <file>',
        'only the letters of an edited export, with its keys, headers and values',
      ).conflicts(['set', 'unset']),
    )
    .addOption(reasonOption('why the letters are repaired, for the journal'))
    .addOption(byOption())
    .option('--dry-run', 'show what would be repaired and replayed, and send nothing')
    .option('--include-delivered', 'also records that were not withheld, or have been released')
    .option(
      '--include-transactional',
      'also letters of which the log cannot say if their transaction committed',
    )
    .addOption(
      new Option(
        '--repeats <choice>',
        'for refused records with the key and value of one that is stored or replayed',
      ).choices(['send', 'discard']),
    )
    .addOption(outputOption())
    .addHelpText(
      'after',
      '\nIt exits 1 if it could not see or send everything, and says why.\nRun it again after a stop: it goes on with the records that are left.',
    );
  return addLetterOptions(command).action(async (flags: ReplayFlags) => {
    const options = letterOptions(flags);
    const { replay, describeSummary } = await import('@kafka-gatekeeper/jobs/replay');
    const summary = await replay(options).finally(clearProgress);
    console.log(flags.output === 'json' ? JSON.stringify(summary) : describeSummary(summary));
    if (summary.problems.length > 0) process.exitCode = 1;
  });
}
