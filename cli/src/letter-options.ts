/** The flags that `replay` and `dead-letters` share: where the letters are, and which are meant. */
import { userInfo } from 'node:os';
import type { LetterFilter, ReplayOptions, ReplaySummary } from '@kafka-gatekeeper/jobs/replay';
import { Option, type Command } from 'commander';
import { parseTime, repeatable, requireSinceBeforeUntil } from './flag-values.ts';
import { addRegistryOptions, registrySettings, type RegistryFlags } from './registry-options.ts';
import { topicPrefixOption } from './topic-prefix-option.ts';
import {
  addUpstreamOptions,
  connectionOptions,
  parsedBy,
  type UpstreamFlags,
} from './upstream-options.ts';

const LOG_PROGRESS_MS = 10_000;
const MAX_NOTE_CHARACTERS = 500;

export interface LetterFlags extends UpstreamFlags, RegistryFlags, LetterFilter {
  rules: string;
  gateway?: string;
  topic?: string;
  sourceTopic?: string;
  topicPrefix: string;
  by?: string;
}

function parseNote(text: string): string {
  if (text.trim() !== '' && text.length <= MAX_NOTE_CHARACTERS) return text;
  throw new Error(`expected 1 to ${MAX_NOTE_CHARACTERS} characters`);
}

export function reasonOption(description: string): Option {
  return new Option('--reason <text>', description).argParser(parsedBy(parseNote));
}

export function byOption(): Option {
  const description = "who decided, for the journal (default: this system's user)";
  return new Option('--by <name>', description).argParser(parsedBy(parseNote));
}

export function addLetterOptions(command: Command): Command {
  command
    .requiredOption('--rules <path>', 'a rule file, or a directory of them')
    .option('--gateway <name>', 'use only the rules with this spec.gateway')
    .option('--topic <name>', 'only this dead-letter topic, and the topics whose rules name it')
    .option('--source-topic <name>', 'only the records of this topic')
    .option('--owner <name>', "only this owner's letters (repeatable)", repeatable)
    .option('--check <name>', 'only the letters that failed this check (repeatable)', repeatable)
    .option('--id <id>', 'only the letter with this id (repeatable)', repeatable)
    .option('--since <7d|time>', 'only records from this time on', parsedBy(parseTime))
    .option('--until <7d|time>', 'only records before this time', parsedBy(parseTime))
    .addOption(topicPrefixOption());
  return addRegistryOptions(addUpstreamOptions(command));
}

/** A container may run under an id that has no name. */
function systemUser(): string | undefined {
  try {
    return userInfo().username;
  } catch {
    return undefined;
  }
}

export function letterOptions(flags: LetterFlags): ReplayOptions & { filter: LetterFilter } {
  const { owner, check, id, since, until } = flags;
  requireSinceBeforeUntil(flags);
  return {
    ...flags,
    upstream: connectionOptions(flags, 'kafka-gatekeeper-replay'),
    registry: registrySettings(flags),
    rulesPath: flags.rules,
    filter: { owner, check, id, since, until },
    by: flags.by ?? systemUser(),
    progress: showProgress(),
  };
}

/**
 * Returns a callback that prints progress: as one line that is rewritten on a terminal, and
 * otherwise as a new line at most every ten seconds.
 */
function showProgress(): (summary: ReplaySummary) => void {
  let shownAt = Date.now();
  return ({ searched, total, replayed }) => {
    const line = `${searched} of ${total} offsets read${replayed > 0 ? `, ${replayed} passed` : ''}`;
    if (process.stderr.isTTY) {
      process.stderr.write(`\r${line}\x1b[K`);
    } else if (Date.now() - shownAt > LOG_PROGRESS_MS) {
      shownAt = Date.now();
      console.error(line);
    }
  };
}

export function clearProgress(): void {
  if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');
}
