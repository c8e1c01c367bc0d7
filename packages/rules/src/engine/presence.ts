/** What follows for a rule's other inputs when one field is known to be there, or to be absent. */
import { contains, isOperator } from '../cel/expr.ts';
import type { Expr, Input } from '../cel/expr.ts';
import { FALSE, outcomesOf } from '../cel/outcomes.ts';
import type { Presence } from '../cel/outcomes.ts';

function isWithin(inner: Input, outer: Input): boolean {
  if (!('path' in inner && 'path' in outer)) return false;
  return outer.path.every((step, index) => inner.path[index] === step);
}

export function presenceGiven(
  inputs: readonly Input[],
  { there, absent }: { there?: number; absent?: number },
): Presence {
  return (number) => {
    const input = inputs[number]!;
    if (there !== undefined && isWithin(inputs[there]!, input)) return true;
    if (absent !== undefined && isWithin(input, inputs[absent]!)) return false;
    return undefined;
  };
}

function partsOf(expr: Expr): Expr[] {
  return isOperator(expr, '&&') ? expr.args.flatMap(partsOf) : [expr];
}

/**
 * Whether the rule of a field, or one of its `&&` parts, could only fail without that field. It
 * then never fails, since it does not run without it.
 */
export function onlyFailsWithout(rule: Expr, field: number, inputs: readonly Input[]): boolean {
  const presence = presenceGiven(inputs, { there: field });
  const neverFails = (expr: Expr): boolean =>
    contains(expr, (each) => each.kind === 'present' && presence(each.input) === true) &&
    outcomesOf(expr, presence).every(({ result }) => result !== FALSE);
  // In `has(self.End) && End > Start`, the first part is a needless guard and not a condition.
  const needsOtherField = (part: Expr): boolean =>
    contains(part, (each) => 'input' in each && presence(each.input) === undefined);
  return neverFails(rule) || partsOf(rule).filter(needsOtherField).some(neverFails);
}
