/** Type-checks `x in lists.name`. */
import { didYouMean } from '../did-you-mean.ts';
import { ExpressionError } from './expr.ts';
import type { Expr } from './expr.ts';
import { ReferenceList } from './functions/reference-lists.ts';
import type { Scope } from './scope.ts';

export const ONLY_SEARCHED =
  'a reference list can only be searched, by its own name, as in currency in lists.currencies';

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
