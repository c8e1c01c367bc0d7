/** Finds what an expression can give for any record, knowing only which fields are there. */
import { contains, isOperator } from './expr.ts';
import type { Expr } from './expr.ts';

/** With these values, `&&` is the least of its sides, `||` the greatest and `!` the mirror image. */
export const FALSE = 0;
export const UNKNOWN = 1;
export const TRUE = 2;

export interface Outcome {
  readonly result: number;
  /** The result if a comparison with an absent field were unknown, as all else about it is. */
  readonly ifUnknown: number;
}

/** Nothing where the input may be there or not. */
export type Presence = (input: number) => boolean | undefined;

const same = (result: number): Outcome => ({ result, ifUnknown: result });
const certain = (value: boolean): Outcome[] => [same(value ? TRUE : FALSE)];
const EITHER = [same(TRUE), same(FALSE)];

function combine(operands: Outcome[][], operate: (...values: number[]) => number): Outcome[] {
  let choices: Outcome[][] = [[]];
  for (const outcomes of operands) {
    choices = choices.flatMap((chosen) => outcomes.map((outcome) => [...chosen, outcome]));
  }
  const distinct = new Map<string, Outcome>();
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

/** A comparison, a call or a macro, whose values are not followed. */
function outcomesOfTest(expr: Expr, presence: Presence): Outcome[] {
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

export function outcomesOf(expr: Expr, presence: Presence): Outcome[] {
  const operands = (): Outcome[][] => expr.args.map((arg) => outcomesOf(arg, presence));
  if (isOperator(expr, '&&')) return combine(operands(), Math.min);
  if (isOperator(expr, '||')) return combine(operands(), Math.max);
  if (isOperator(expr, '!')) return combine(operands(), (value) => TRUE - value);
  if (isOperator(expr, '?:')) return combine(operands(), choose);
  switch (expr.kind) {
    case 'literal':
      return certain(expr.value === true);
    case 'present': {
      const isThere = presence(expr.input);
      return isThere === undefined ? EITHER : certain(isThere);
    }
    case 'ifAbsent':
      if (presence(expr.input) !== false) return EITHER;
      return [{ result: expr.value ? TRUE : FALSE, ifUnknown: UNKNOWN }];
    case 'skipIfAbsent':
      if (expr.inputs.every((input) => presence(input) === false)) return [same(UNKNOWN)];
      return operands()[0]!;
    default:
      return outcomesOfTest(expr, presence);
  }
}
