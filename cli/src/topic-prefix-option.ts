import { Option } from 'commander';
import { parseTopicPrefix } from './flag-values.ts';
import { parsedBy } from './upstream-options.ts';

/**
 * All commands of one gateway must use the same prefix, so they share this option and its default.
 */
export function topicPrefixOption(): Option {
  return new Option('--topic-prefix <prefix>', "start of the names of the gateway's own topics")
    .argParser(parsedBy(parseTopicPrefix))
    .default('kafka-gatekeeper');
}
