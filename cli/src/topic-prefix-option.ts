import { Option } from 'commander';
import { parseTopicPrefix } from './flag-values.ts';
import { parsedBy } from './upstream-options.ts';

/** The commands of one gateway must agree on it, so they share its default. */
export function topicPrefixOption(): Option {
  return new Option('--topic-prefix <prefix>', "of the product's own topics")
    .argParser(parsedBy(parseTopicPrefix))
    .default('kafka-gatekeeper');
}
