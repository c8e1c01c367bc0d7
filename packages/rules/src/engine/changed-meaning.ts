/** Finds the checks that give some records another verdict than version 0.1.0 did. */
import type { GatekeeperRule } from '@kafka-gatekeeper/crds';
import { contains, descendants } from '../cel/expr.ts';
import type { FieldInput, Input } from '../cel/expr.ts';
import { selectionOf } from '../cel/advice.ts';
import { FALSE, possibleResults } from '../cel/possible-results.ts';
import { compileRule } from './compile-rule.ts';
import type { Check } from './compile-rule.ts';
import { needsNewerEngine } from './newer-syntax.ts';
import { presenceGiven } from './presence.ts';

const DIVISION =
  '/ on an undeclared number no longer truncates, so 9 / 10 is 0.9, and a divisor of 0.0 is an error. To truncate as before, declare the fields as int, or put int() around each side.';
const DECIMAL =
  'Its arithmetic on decimals is now exact, so 0.1 + 0.2 is 0.3, and a divisor of 0 is an error. To round as before, give the fields the Type double.';

function absenceChanges({ field, condition }: Check, inputs: readonly Input[]): string[] {
  const { expr } = condition!;
  const compared = descendants(expr).flatMap((each) =>
    each.kind === 'ifAbsent' ? [each.input] : [],
  );
  return [...new Set(compared)].flatMap((absent) => {
    const outcomes = possibleResults(
      expr,
      presenceGiven(inputs, { present: field?.input, absent }),
    );
    if (!outcomes.some(({ result, ifUnknown }) => result === FALSE && ifUnknown !== FALSE))
      return [];
    const input = inputs[absent] as FieldInput;
    return [
      `A record can now fail it while ${input.name} is absent or null. To pass such records as before, put "!has(${selectionOf(input.path)}) ||" before the part that compares it.`,
    ];
  });
}

function numberChanges({ condition }: Check): string[] {
  const { expr } = condition!;
  const divides = contains(expr, (each) => each.kind === 'internal' && each.name === 'divide');
  const computes = contains(expr, (each) => each.kind === 'operator' && each.type === 'decimal');
  return [divides && DIVISION, computes && DECIMAL].filter((change) => change !== false);
}

/**
 * Returns a line for each way in which a check's meaning differs from version 0.1.0, with advice on
 * how to keep the old meaning.
 */
export function changedMeanings(rules: readonly GatekeeperRule[]): string[] {
  return rules
    .filter((rule) => !needsNewerEngine(rule))
    .flatMap((source) => {
      const { name, checks, inputs } = compileRule(source).rule;
      return checks
        .filter(({ condition }) => condition)
        .flatMap((check) => {
          const changes = [...absenceChanges(check, inputs), ...numberChanges(check)];
          return changes.map((change) => `${name} ${check.name}: ${change}`);
        });
    });
}
