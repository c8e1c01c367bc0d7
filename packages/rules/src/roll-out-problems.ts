/** Finds the exemptions that could never apply, or whose end cannot be read. */
import {
  comparableOwner,
  writtenOwners,
  type GatekeeperRule,
  type GatekeeperRuleSpec,
} from '@kafka-gatekeeper/crds';
import { didYouMean } from './did-you-mean.ts';
import { WHOLE_VALUE } from './engine/rule-checker.ts';
import { looksLikeEnd, parseEnd } from './exemptions.ts';
import { problemAt, type Problem } from './problem.ts';

const NAMES_SHOWN = 10;
const EXAMPLES = 'such as 2027-03-01 or 2027-03-01T09:00:00Z';

function whyNotAnEnd(until: string): string {
  const written = JSON.stringify(until);
  if (looksLikeEnd(until)) return `${written} is not a day and time that exists`;
  if (/^\s*\d\d?[-/.]\d\d?[-/.]\d+/.test(until)) {
    return `in ${written}, either number could be the month. Write the year first, ${EXAMPLES}`;
  }
  if (/^\s*\d+ *(s|m|h|d|w|hours?|days?|weeks?|months?)\s*$/i.test(until)) {
    return `${written} is a duration, which would start again at each restart. Write a date, ${EXAMPLES}`;
  }
  return `must be a date, or a date and time in UTC or with an offset, ${EXAMPLES}, but is ${written}`;
}

function describeUnknownCheck(name: string, known: readonly string[]): string {
  const listed = known.slice(0, NAMES_SHOWN).join(', ') + (known.length > NAMES_SHOWN ? ', …' : '');
  const hint = didYouMean(name, known) || `. The names here are ${listed}`;
  return `this rule has no field or check named ${JSON.stringify(name)}${hint}`;
}

/** The names that `owner.map` always replaces, in their comparable form, with what they become. */
function replacedNames(spec: GatekeeperRuleSpec): Map<string, string> {
  const entries = Object.entries(spec.owner?.map ?? {});
  const replaced = new Map(entries.map(([name, owner]) => [comparableOwner(spec, name), owner]));
  for (const owner of writtenOwners(spec).keys()) replaced.delete(owner);
  return replaced;
}

/** `checkNames` has each name that a violation of this rule can have as its `check`. */
export function* rollOutProblems(
  { spec }: GatekeeperRule,
  checkNames: readonly string[],
): Generator<Problem> {
  if (spec.exemptions === undefined) return;
  const known = [...new Set([...checkNames, WHOLE_VALUE])];
  const replaced = replacedNames(spec);
  for (const [index, { owner, checks = [], until }] of spec.exemptions.entries()) {
    const place = ['spec', 'exemptions', index];
    const mappedTo = replaced.get(comparableOwner(spec, owner));
    if (mappedTo !== undefined) {
      const mapping = `${JSON.stringify(owner)} into ${JSON.stringify(mappedTo)}`;
      yield problemAt([...place, 'owner'], `owner.map turns ${mapping}. Exempt that owner`);
    }
    for (const [position, name] of checks.entries()) {
      if (known.includes(name)) continue;
      yield problemAt([...place, 'checks', position], describeUnknownCheck(name, known));
    }
    if (parseEnd(until) === undefined) yield problemAt([...place, 'until'], whyNotAnEnd(until));
  }
}
