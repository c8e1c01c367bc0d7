/** Tells a misspelt field in `--set` from one that the letter lacks. */
import type { GatekeeperRule } from '@kafka-gatekeeper/crds';
import { didYouMean, joinPath, pathsReadBy, type Path } from '@kafka-gatekeeper/rules';
import type { Json } from '@kafka-gatekeeper/serde';
import { forEveryItem, placesIn, valueAt, type PathPattern } from './json-paths.ts';

const knownPaths = new WeakMap<GatekeeperRule, Path[]>();

function pathsOf(rule: GatekeeperRule): Path[] {
  if (!knownPaths.has(rule)) knownPaths.set(rule, pathsReadBy(rule));
  return knownPaths.get(rule)!;
}

/** Says so if neither a rule nor the letter knows the field. */
export function whyUnknown(
  pattern: PathPattern,
  json: Json,
  rules: readonly GatekeeperRule[],
): string | undefined {
  const path = forEveryItem(pattern);
  const parent = path.slice(0, -1);
  const inRules = rules
    .flatMap(pathsOf)
    .filter((known) => joinPath(known.slice(0, parent.length)) === joinPath(parent))
    .map((known) => known[parent.length]);
  const inLetter = placesIn(json, parent)
    .map((place) => valueAt(json, place))
    .flatMap((holder) => (holder instanceof Map ? [...holder.keys()] : []));
  const names = [...inRules, ...inLetter].filter((name) => typeof name === 'string');
  const name = path.at(-1);
  if (typeof name !== 'string' || names.includes(name)) return undefined;
  const hint = didYouMean(name, names) || '.';
  return `neither a rule nor the letter has this field${hint} To add it, pass --overwrite`;
}
