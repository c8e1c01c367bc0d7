/** Finds the results that an expression can have, knowing only which fields are present. */
import { contains, isOperator } from './expr.ts';
import type { Expr } from './expr.ts';

/**
 * The three results of a condition, where UNKNOWN skips the check. They are numbered so that `&&`
 * is the minimum of its sides, `||` is the maximum, and `!x` is TRUE - x.
 */
export const FALSE = 0;
export const UNKNOWN = 1;
export const TRUE = 2;

export interface PossibleResult {
  readonly result: number;
  /**
   * What the result would be if comparing an absent field with a constant gave UNKNOWN.
   * changed-meaning.ts uses it to find the checks whose meaning depends on that.
   */
  readonly ifUnknown: number;
}

/** Says whether an input is present. Undefined means that it may be either. */
export type Presence = (input: number) => boolean | undefined;

const same = (result: number): PossibleResult => ({ result, ifUnknown: result });
const certain = (value: boolean): PossibleResult[] => [same(value ? TRUE : FALSE)];
const EITHER = [same(TRUE), same(FALSE)];

function combine(
  operands: PossibleResult[][],
  operate: (...values: number[]) => number,
): PossibleResult[] {
  let choices: PossibleResult[][] = [[]];
  for (const outcomes of operands) {
    choices = choices.flatMap((chosen) => outcomes.map((outcome) => [...chosen, outcome]));
  }
  const distinct = new Map<string, PossibleResult>();
  for (const chosen of choices) {
    const result = operate(...chosen.map((each) => each.result));
    const ifUnknown = operate(...chosen.map((each) => each.ifUnknown));
    distinct.set(`${result} ${ifUnknown}`, { result, ifUnknown });
  }
  return [...distinct.values()];
}

function choose(condition: number, whenTrue: number, whenFalse: number): number {
  if (condition === UNKNOWN) return UNKNOWN;
  return condition === TRUE ? whenTrue : whenFalse;
}

/**
 * The possible results of a comparison, a call or a macro. Values are not tracked, so it can be
 * true or false whenever its fields may be present.
 */
function possibleResultsOfTest(expr: Expr, presence: Presence): PossibleResult[] {
  const absent = (each: Expr, kind: Expr['kind']): boolean =>
    each.kind === kind && 'input' in each && presence(each.input) === false;
  if (contains(expr, (each) => absent(each, 'ifAbsent'))) {
    return [FALSE, UNKNOWN, TRUE].map((result) => ({ result, ifUnknown: UNKNOWN }));
  }
  if (!contains(expr, (each) => absent(each, 'read'))) return EITHER;
  const mayNotRead = contains(
    expr,
    (each) => each.kind === 'macro' || isOperator(each, '?:', '&&', '||'),
  );
  return mayNotRead ? [same(UNKNOWN), ...EITHER] : [same(UNKNOWN)];
}

export function possibleResults(expr: Expr, presence: Presence): PossibleResult[] {
  const operands = (): PossibleResult[][] => expr.args.map((arg) => possibleResults(arg, presence));
  if (isOperator(expr, '&&')) return combine(operands(), Math.min);
  if (isOperator(expr, '||')) return combine(operands(), Math.max);
  if (isOperator(expr, '!')) return combine(operands(), (value) => TRUE - value);
  if (isOperator(expr, '?:')) return combine(operands(), choose);
  switch (expr.kind) {
    case 'literal':
      return certain(expr.value === true);
    case 'present': {
      const isPresent = presence(expr.input);
      return isPresent === undefined ? EITHER : certain(isPresent);
    }
    case 'ifAbsent':
      if (presence(expr.input) !== false) return EITHER;
      return [{ result: expr.value ? TRUE : FALSE, ifUnknown: UNKNOWN }];
    case 'skipIfAbsent':
      if (expr.inputs.every((input) => presence(input) === false)) return [same(UNKNOWN)];
      return operands()[0]!;
    default:
      return possibleResultsOfTest(expr, presence);
  }
}
