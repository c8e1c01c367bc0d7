/** Works out which other inputs must be present or absent, given that one field is. */
import { contains, isOperator } from '../cel/expr.ts';
import type { Expr, Input } from '../cel/expr.ts';
import { isWithin as isPathWithin } from '../cel/path.ts';
import { FALSE, possibleResults } from '../cel/possible-results.ts';
import type { Presence } from '../cel/possible-results.ts';

function isWithin(inner: Input, outer: Input): boolean {
  return 'path' in inner && 'path' in outer && isPathWithin(inner.path, outer.path);
}

export function presenceGiven(
  inputs: readonly Input[],
  { present, absent }: { present?: number; absent?: number },
): Presence {
  return (number) => {
    const input = inputs[number]!;
    if (present !== undefined && isWithin(inputs[present]!, input)) return true;
    if (absent !== undefined && isWithin(input, inputs[absent]!)) return false;
    return undefined;
  };
}

function partsOf(expr: Expr): Expr[] {
  return isOperator(expr, '&&') ? expr.args.flatMap(partsOf) : [expr];
}

/**
 * Whether a field's expression, or one of its `&&` parts, could fail only when that field is
 * absent. That is a mistake by the author, because the expression does not run for an absent field.
 */
export function onlyFailsWithout(rule: Expr, field: number, inputs: readonly Input[]): boolean {
  const presence = presenceGiven(inputs, { present: field });
  const neverFails = (expr: Expr): boolean =>
    contains(expr, (each) => each.kind === 'present' && presence(each.input) === true) &&
    possibleResults(expr, presence).every(({ result }) => result !== FALSE);
  // Only the parts that involve another field are tested. In End's own expression
  // `has(self.End) && End > Start`, the first part can never fail, but is a harmless guard.
  const needsOtherField = (part: Expr): boolean =>
    contains(part, (each) => 'input' in each && presence(each.input) === undefined);
  return neverFails(rule) || partsOf(rule).filter(needsOtherField).some(neverFails);
}
