/** Parses an expression, and words the errors of its text. */
import { ParseError } from '@marcbachmann/cel-js';
import type { ASTNode } from '@marcbachmann/cel-js';
import { cel } from './environment.ts';
import { ExpressionError } from './expr.ts';
import type { Path } from './path.ts';
import type { Scope } from './scope.ts';

const IDENTIFIER = /^[A-Za-z_]\w*$/;
const TOKEN = /^(\w+(\.\d\w*)?|"[^"]*"?|'[^']*'?|[=!<>]=|&&|\|\||[^])/u;

/** Writes the expression that reads a field of the value, such as `self.a["b-c"]`. */
export function selectionOf(path: Path): string {
  const selections = path.map((step) => {
    if (typeof step !== 'string') return '[0]';
    return IDENTIFIER.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`;
  });
  return `self${selections.join('')}`;
}

function syntaxError(error: ParseError, source: string): ExpressionError {
  const offset = error.range?.start ?? 0;
  const reserved = /^Reserved identifier: (\w+)/.exec(error.summary)?.[1];
  const token = TOKEN.exec(source.slice(offset))?.[0];
  let cause = error.summary.replace('EOF', 'the end of the expression');
  if (reserved) cause = `${reserved} is a reserved word. Write self.${reserved}`;
  // The library names a character that is not the one at the error's position.
  else if (token && cause.startsWith('Unexpected character')) cause = `unexpected ${token}`;
  if (source[offset] === '=') cause += '. To compare, write ==';
  return new ExpressionError(`syntax error: ${cause}`, offset);
}

export function parse(source: string): ASTNode {
  try {
    return cel.parse(source).ast;
  } catch (error) {
    if (error instanceof ParseError) throw syntaxError(error, source);
    throw new ExpressionError('syntax error: too complex', 0);
  }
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
    if (!('path' in input) || input.declared === undefined) continue;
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
