/** Decides which resources are in force, where the files are meant for more than one gateway. */
import { DEFAULT_GATEWAY } from '@kafka-gatekeeper/crds';
import { problemAt, RuleError } from '../problem.ts';
import { didYouMean } from '../did-you-mean.ts';
import type { ResourceEntry, ParsedFile } from './parse-file.ts';

export interface GatewayChoice {
  /** The name given with `--gateway`. Only the resources for that gateway are in force. */
  readonly gateway?: string;
  /** Set when rules are only tried out. Files that all name one gateway then need no `gateway`. */
  readonly trial?: boolean;
}

const gatewayOf = (entry: ResourceEntry): string => entry.resource.spec.gateway;

function refuse(entry: ResourceEntry, message: string): never {
  throw new RuleError([entry.locate(problemAt(['spec', 'gateway'], message))]);
}

/**
 * Returns the resources for the chosen gateway. Throws a RuleError if the files need `--gateway`
 * and it is missing, or if it matches none of their resources.
 */
export function entriesForGateway(
  files: readonly ParsedFile[],
  { gateway, trial }: GatewayChoice,
): ResourceEntry[] {
  const entries = files.flatMap((file) => file.entries);
  const names = [...new Set(entries.map(gatewayOf))].sort();
  const listed = names.join(', ');

  if (gateway !== undefined) {
    const chosen = entries.filter((entry) => gatewayOf(entry) === gateway);
    const meantToBeEmpty = entries.length === 0 || files.some((file) => file.statesNoRules);
    if (chosen.length > 0 || meantToBeEmpty) return chosen;
    // A misspelt --gateway must not switch every rule off.
    const hint = didYouMean(gateway, names) || `. The files name ${listed}`;
    refuse(entries[0]!, `no resource is for --gateway ${gateway}${hint}`);
  }

  const elsewhere = entries.filter((entry) => gatewayOf(entry) !== DEFAULT_GATEWAY);
  if (names.length > 1) {
    refuse(elsewhere[0]!, `the files name several gateways (${listed}). Choose one with --gateway`);
  }
  // The operator renders only the resources of its own gateway, so it has made the choice already.
  const unchosen = elsewhere.find((entry) => !entry.rendered);
  if (unchosen && !trial) {
    refuse(unchosen, `this is for the gateway ${listed}. To apply it, pass --gateway ${listed}`);
  }
  return entries;
}
