import { Command, Option } from 'commander';
import type { ReplaySummary } from '@kafka-gatekeeper/jobs/replay';
import { addRegistryOptions, registrySettings, type RegistryFlags } from '../registry-options.ts';
import { topicPrefixOption } from '../topic-prefix-option.ts';
import { addUpstreamOptions, connectionOptions, type UpstreamFlags } from '../upstream-options.ts';

const LOG_PROGRESS_MS = 10_000;

interface ReplayFlags extends UpstreamFlags, RegistryFlags {
  rules: string;
  gateway?: string;
  repeats?: 'send' | 'discard';
  topic?: string;
  sourceTopic?: string;
  topicPrefix: string;
  dryRun?: boolean;
  includeDelivered?: boolean;
  includeTransactional?: boolean;
  output: 'text' | 'json';
}

export function replayCommand(): Command {
  const command = new Command('replay')
    .description('Send back the withheld and refused records that the gateway would deliver now')
    .requiredOption('--rules <path>', 'a rule file, or a directory of them')
    .option('--gateway <name>', 'use only the rules with this spec.gateway')
    .option('--topic <name>', 'only this dead-letter topic, and the topics whose rules name it')
    .option('--source-topic <name>', 'only the records of this topic')
    .option('--dry-run', 'count what would be replayed, and send nothing')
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
    .addOption(topicPrefixOption())
    .addOption(
      new Option('--output <format>', 'how to report').choices(['text', 'json']).default('text'),
    )
    .addHelpText(
      'after',
      '\nIt exits 1 if it could not see or send everything, and says why.\nRun it again after a stop: it goes on with the records that are left.',
    );
  addUpstreamOptions(command);
  return addRegistryOptions(command).action(async (flags: ReplayFlags) => {
    const upstream = connectionOptions(flags, 'kafka-gatekeeper-replay');
    const { replay, describeSummary } = await import('@kafka-gatekeeper/jobs/replay');
    const summary = await replay({
      ...flags,
      upstream,
      registry: registrySettings(flags),
      rulesPath: flags.rules,
      progress: showProgress(),
    }).finally(() => {
      if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');
    });
    console.log(flags.output === 'json' ? JSON.stringify(summary) : describeSummary(summary));
    if (summary.problems.length > 0) process.exitCode = 1;
  });
}

/**
 * Returns a callback that prints progress: as one line that is rewritten on a terminal, and
 * otherwise as a new line at most every ten seconds.
 */
function showProgress(): (summary: ReplaySummary) => void {
  let shownAt = Date.now();
  return ({ searched, total, replayed }) => {
    const line = `${searched} of ${total} offsets read, ${replayed} passed`;
    if (process.stderr.isTTY) {
      process.stderr.write(`\r${line}\x1b[K`);
    } else if (Date.now() - shownAt > LOG_PROGRESS_MS) {
      shownAt = Date.now();
      console.error(line);
    }
  };
}
