import { once } from 'node:events';
import type { Standing } from '@kafka-gatekeeper/jobs/dead-letters';
import { Command, Option } from 'commander';
import { parseCount } from '../flag-values.ts';
import {
  addLetterOptions,
  byOption,
  clearProgress,
  letterOptions,
  reasonOption,
  type LetterFlags,
} from '../letter-options.ts';
import { outputOption } from '../output-option.ts';
import { parsedBy } from '../upstream-options.ts';

const LETTERS_IN_TEXT = 100;
const FATES: Standing[] = [
  'waiting',
  'replayed',
  'repaired',
  'discarded',
  'delivered',
  'aborted',
  'unconfirmed',
];

interface ListFlags extends LetterFlags {
  fate?: Standing[];
  limit?: number;
  output: 'text' | 'json';
}

interface DiscardFlags extends LetterFlags {
  reason: string;
  all?: boolean;
  dryRun?: boolean;
  output: 'text' | 'json';
}

function fateOption(description: string): Option {
  return new Option('--fate <fates...>', description).choices(FATES);
}

function listCommand(): Command {
  const command = new Command('list')
    .description('Count the letters by owner and check, and say what became of each')
    .addOption(fateOption('only the letters with one of these fates'))
    .option(
      '--limit <count>',
      `show no more letters than this (default: ${LETTERS_IN_TEXT} in text, all in JSON)`,
      parsedBy(parseCount),
    )
    .addOption(outputOption());
  return addLetterOptions(command).action(async (flags: ListFlags) => {
    const options = letterOptions(flags);
    const filter = { ...options.filter, fate: flags.fate };
    const limit = flags.limit ?? (flags.output === 'text' ? LETTERS_IN_TEXT : undefined);
    const { withRules, listLetters, describeList } =
      await import('@kafka-gatekeeper/jobs/dead-letters');
    const list = await withRules(options, ({ rules }) =>
      listLetters(rules, { ...options, filter, limit }),
    ).finally(clearProgress);
    console.log(flags.output === 'json' ? JSON.stringify(list) : describeList(list));
    if (list.problems.length > 0) process.exitCode = 1;
  });
}

async function writeLine(line: string): Promise<void> {
  clearProgress();
  if (!process.stdout.write(`${line}\n`)) await once(process.stdout, 'drain');
}

function exportCommand(): Command {
  const command = new Command('export')
    .description('Print letters as JSON Lines, to edit and give to replay --from')
    .addOption(
      fateOption('the letters with one of these fates, in place of those that are waiting'),
    );
  return addLetterOptions(command).action(async (flags: Omit<ListFlags, 'limit' | 'output'>) => {
    const options = letterOptions(flags);
    const filter = { ...options.filter, fate: flags.fate };
    const { withRules, exportLetters } = await import('@kafka-gatekeeper/jobs/dead-letters');
    const { problems, notes } = await withRules(options, (loaded) =>
      exportLetters(loaded, { ...options, filter }, writeLine),
    ).finally(clearProgress);
    for (const remark of [...problems, ...notes]) console.error(remark);
    if (problems.length > 0) process.exitCode = 1;
  });
}

function discardCommand(): Command {
  const command = new Command('discard')
    .description('Give up letters that are waiting, so that no replay ever sends them')
    .addOption(reasonOption('why, for the journal').makeOptionMandatory())
    .addOption(byOption())
    .option('--all', 'needed if no --owner, --check, --id, --since or --until picks the letters')
    .option('--dry-run', 'show what would be discarded, and change nothing')
    .addOption(outputOption());
  return addLetterOptions(command).action(async (flags: DiscardFlags) => {
    const options = { ...letterOptions(flags), reason: flags.reason };
    const isFiltered = Object.values(options.filter).some((part) => part !== undefined);
    if (!isFiltered && !flags.all && !flags.dryRun) {
      throw new Error(
        'this would discard every waiting letter, for good. Pass --all if that is meant, or pick letters with --owner, --check, --id, --since or --until',
      );
    }
    const { withRules, discardLetters, describeDiscarded } =
      await import('@kafka-gatekeeper/jobs/dead-letters');
    const result = await withRules(options, ({ rules }) => discardLetters(rules, options)).finally(
      clearProgress,
    );
    console.log(flags.output === 'json' ? JSON.stringify(result) : describeDiscarded(result));
    if (result.problems.length > 0) process.exitCode = 1;
  });
}

export function deadLettersCommand(): Command {
  return new Command('dead-letters')
    .description('List, export or discard the records that the gateway withheld or refused')
    .addCommand(listCommand())
    .addCommand(exportCommand())
    .addCommand(discardCommand());
}
