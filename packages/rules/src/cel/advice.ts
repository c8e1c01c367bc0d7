/** Tells the author of an expression how to write a name that does not resolve. */
import type { ASTNode } from '@marcbachmann/cel-js';
import { didYouMean } from '../did-you-mean.ts';
import { ExpressionError } from './expr.ts';
import { NO_CLOCK } from './operations.ts';
import { ITEM, partOf, type Path } from './path.ts';
import type { Scope } from './scope.ts';

const IDENTIFIER = /^[A-Za-z_]\w*$/;
const ONLY_SEARCHED =
  'a reference list can only be searched, by its own name, as in currency in lists.currencies';

/** Writes the expression that reads a field of the value, such as `self.a["b-c"]`. */
export function selectionOf(path: Path): string {
  const selections = path.map((step) => {
    if (typeof step !== 'string') return '[0]';
    return IDENTIFIER.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`;
  });
  return `self${selections.join('')}`;
}

/** In the rule of a field inside a list, says how to reach that field or one beside it. */
function adviceInItem(name: string, scope: Scope, ownField: Path | undefined): string {
  if (!ownField?.includes(ITEM)) return '';
  if (ownField.at(-1) === name) return '. For this field of each item, write it';
  const item = partOf(ownField);
  if (scope.declaration([...item, name]) === undefined) return '';
  return `. Write it.${name}, in the rule of the field ${scope.nameOf(item)}`;
}

function adviceForField(key: string, root: Path): string {
  const advice = `. Declare it under fields, or write ${selectionOf([...root, key])}`;
  if (root.length === 0) return advice;
  const outside = new Set([selectionOf([...root.slice(0, -1), key]), selectionOf([key])]);
  return `${advice}. If it is outside the root, write ${[...outside].join(' or ')}`;
}

/** A name this short, such as `ref`, is more likely a field than a misspelt `self`. */
const SHORT_NAME = 3;

export function unknownVariable(
  node: ASTNode,
  locals: readonly string[],
  scope: Scope,
  ownField: Path | undefined,
): ExpressionError {
  const name = node.args as string;
  if (name === 'lists') return new ExpressionError(ONLY_SEARCHED, node.pos);
  // With no spaces around it, a hyphen is more likely part of a name than a minus.
  const key = /^\w+(-[A-Za-z_]\w*)+/.exec(node.input.slice(node.start))?.[0] ?? name;
  const advice =
    (name === 'now' && NO_CLOCK) ||
    (name === 'it' && ". Only a field's own rule has it") ||
    (scope.lists.has(name) && `. For the reference list, write lists.${name}`) ||
    adviceInItem(name, scope, ownField) ||
    didYouMean(name, [...locals, ...scope.variables]) ||
    (name.length > SHORT_NAME && didYouMean(name, ['self', 'kafka'])) ||
    adviceForField(key, scope.layout.root);
  return new ExpressionError(`unknown variable ${name}${advice}`, node.pos);
}

/**
 * CEL reads a field's name such as `unit-price` as several tokens. If the error lies in such a name,
 * returns one that says how to write it.
 */
export function blameFieldName(
  error: ExpressionError,
  source: string,
  scope: Scope,
): ExpressionError {
  for (const input of scope.inputs) {
    if (!('path' in input) || input.declared === undefined || input.declared.implied) continue;
    for (const [index, key] of input.path.entries()) {
      if (typeof key !== 'string' || IDENTIFIER.test(key) || !/[A-Za-z]/.test(key)) continue;
      const start = source.lastIndexOf(key, error.offset);
      if (start < 0 || start + key.length <= error.offset) continue;
      if (/["']/.test(source[start - 1] ?? '')) continue;
      const path = input.path.slice(0, index + 1);
      const isPlain = path.every((step) => typeof step === 'string');
      const advice = isPlain ? selectionOf(path) : `[${JSON.stringify(key)}] in place of .${key}`;
      return new ExpressionError(`${key} is not an identifier. Write ${advice}`, start);
    }
  }
  return error;
}
