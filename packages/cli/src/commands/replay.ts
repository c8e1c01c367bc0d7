import { Command, Option } from 'commander';
import type { ReplaySummary } from '@kafka-gatekeeper/proxy/replay';
import { parseTopicPrefix } from '../flag-values.ts';
import {
  addUpstreamOptions,
  connectionOptions,
  parsedBy,
  type UpstreamFlags,
} from '../upstream-options.ts';

const LOG_PROGRESS_MS = 10_000;

interface ReplayFlags extends UpstreamFlags {
  rules: string;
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
    .description("Produce the dead letters that pass today's rules to their source topics")
    .requiredOption('--rules <path>', 'a rule file, or a directory of them')
    .option('--topic <name>', 'the dead-letter topic; needed if the rules name more than one')
    .option('--source-topic <name>', 'replay only the letters from this topic')
    .option('--dry-run', 'count what would be replayed, and write nothing')
    .option('--include-delivered', 'also records that consumers got under Observe or Mark')
    .option('--include-transactional', 'also records whose transaction may have been aborted')
    .option(
      '--topic-prefix <prefix>',
      "of the product's own topics",
      parsedBy(parseTopicPrefix),
      'kafka-gatekeeper',
    )
    .addOption(
      new Option('--output <format>', 'how to report').choices(['text', 'json']).default('text'),
    )
    .addHelpText(
      'after',
      '\nRun it again after a stop: it goes on with the letters that are left.',
    );
  return addUpstreamOptions(command).action(async (flags: ReplayFlags) => {
    const upstream = connectionOptions(flags, 'kafka-gatekeeper-replay');
    const { replay, describeSummary } = await import('@kafka-gatekeeper/proxy/replay');
    const summary = await replay({
      ...flags,
      upstream,
      rulesPath: flags.rules,
      progress: showProgress(),
    }).finally(() => {
      if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');
    });
    console.log(flags.output === 'json' ? JSON.stringify(summary) : describeSummary(summary));
  });
}

/** One line that changes on a terminal, and now and then a new one in a log. */
function showProgress(): (summary: ReplaySummary) => void {
  let shownAt = 0;
  return ({ read, total, replayed }) => {
    const line = `${read} of ${total} read, ${replayed} passed`;
    if (process.stderr.isTTY) {
      process.stderr.write(`\r${line}\x1b[K`);
    } else if (Date.now() - shownAt > LOG_PROGRESS_MS) {
      shownAt = Date.now();
      console.error(line);
    }
  };
}
