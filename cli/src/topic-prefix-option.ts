import { Option } from 'commander';
import { parseTopicPrefix } from './flag-values.ts';
import { parsedBy } from './upstream-options.ts';

/**
 * The `--topic-prefix` option. Commands share it, because all processes of one gateway must use the
 * same prefix.
 */
export function topicPrefixOption(): Option {
  return new Option('--topic-prefix <prefix>', "start of the names of the gateway's own topics")
    .argParser(parsedBy(parseTopicPrefix))
    .default('kafka-gatekeeper');
}
