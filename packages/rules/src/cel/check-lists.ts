/** Type-checks the searches of lists that must not take longer as a list grows. */
import { UnsignedInt } from '@marcbachmann/cel-js/evaluator';
import { didYouMean } from '../did-you-mean.ts';
import { contains, ExpressionError, isOperator } from './expr.ts';
import type { Expr } from './expr.ts';
import { ReferenceList } from './functions/reference-lists.ts';
import { listCall, typedOperation } from './operations.ts';
import type { Scope } from './scope.ts';

export function searchOfList(item: Expr, name: string, scope: Scope, offset: number): Expr {
  const names = [...scope.lists.keys()];
  const entries = scope.lists.get(name);
  if (entries === undefined) {
    const hint = didYouMean(name, names) || '. Declare it under lists';
    throw new ExpressionError(`unknown list ${name}${hint}`, offset);
  }
  if (!/^(string|int|uint|dyn)$/.test(item.type)) {
    throw new ExpressionError(
      `a reference list holds strings and ints, not ${item.type}. Convert the value with string() or int()`,
      offset,
    );
  }
  const list: Expr = {
    kind: 'referenceList',
    number: names.indexOf(name),
    list: new ReferenceList(entries),
    type: 'referenceList',
    args: [],
  };
  return { kind: 'operator', operator: 'in', type: 'bool', args: [item, list] };
}

/** Text that two expressions share if they are the same but for the name of one variable. */
function outline(expr: Expr, variable?: string): string {
  return JSON.stringify(expr, (key, value: unknown) => {
    if (key === 'name' && value === variable) return '';
    return typeof value === 'bigint' || value instanceof UnsignedInt ? String(value) : value;
  });
}

function uses(expr: Expr, variable: string): boolean {
  return contains(expr, (part) => part.kind === 'name' && part.name === variable);
}

/** NaN is not even equal to itself, so a search would not find it once. */
function mayGiveNaN(expr: Expr): boolean {
  const computes = expr.kind === 'call' || isOperator(expr, '+', '-', '*', '/');
  return computes && (expr.type === 'double' || expr.type === 'dyn');
}

/** Returns the loop in `list.exists_one(…)` or in `list.filter(…).size() == 1`. */
function loopThatFindsOne(test: Expr): Expr | undefined {
  if (test.kind === 'macro') return test.name === 'exists_one' ? test : undefined;
  const [size, limit] = test.args;
  if (size?.kind !== 'call' || size.name !== 'size' || limit?.kind !== 'literal') return undefined;
  const isOne = isOperator(test, '==', '<=') && limit.value === 1n;
  const isUnderTwo = isOperator(test, '<') && limit.value === 2n;
  const loop = size.args[0]!;
  const isFilter = loop.kind === 'macro' && loop.name === 'filter';
  return isFilter && (isOne || isUnderTwo) ? loop : undefined;
}

/**
 * Standard CEL can say that ids are unique only with a loop inside a loop, as in
 * `items.all(a, items.exists_one(b, b.id == a.id))`. This gives the same test in linear time, as
 * `items.map(a, a.id).unique()`. Returns undefined for any other expression.
 */
export function asLinearUniqueness(outer: Expr): Expr | undefined {
  if (outer.kind !== 'macro' || outer.name !== 'all') return undefined;
  const [list, test] = outer.args as [Expr, Expr];
  const inner = loopThatFindsOne(test);
  if (inner?.kind !== 'macro' || outline(inner.args[0]!) !== outline(list)) return undefined;
  const equality = inner.args[1]!;
  if (!isOperator(equality, '==') || contains(equality, mayGiveNaN)) return undefined;

  const key = equality.args.find((side) => !uses(side, inner.variable));
  const innerKey = equality.args.find((side) => !uses(side, outer.variable));
  if (!key || !innerKey || outline(key, outer.variable) !== outline(innerKey, inner.variable)) {
    return undefined;
  }
  const keys = typedOperation(
    { kind: 'macro', name: 'map', variable: outer.variable },
    [list, key],
    0,
  );
  return listCall('unique', keys);
}
