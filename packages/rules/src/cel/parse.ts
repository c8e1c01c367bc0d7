/** Parses an expression, and words the errors of its text. */
import { ParseError } from '@marcbachmann/cel-js';
import type { ASTNode } from '@marcbachmann/cel-js';
import { cel } from './environment.ts';
import { ExpressionError } from './expr.ts';

const EACH_ITEM = "only a field's name can have []. Here, write list.all(item, item.price > 0)";
const MISSPELT_COMPARISONS: Record<string, string> = { '=>': '>=', '=<': '<=', '=!': '!=' };
const TOKEN = /^(\w+(\.\d\w*)?|"[^"]*"?|'[^']*'?|[=!<>]=|&&|\|\||[^])/u;

function syntaxError(error: ParseError, source: string): ExpressionError {
  const offset = error.range?.start ?? 0;
  const reserved = /^Reserved identifier: (\w+)/.exec(error.summary)?.[1];
  const token = TOKEN.exec(source.slice(offset))?.[0];
  let cause = error.summary.replace('EOF', 'the end of the expression');
  if (reserved) cause = `${reserved} is a reserved word. Write self.${reserved}`;
  // The library names a character that is not the one at the error's position.
  else if (token && cause.startsWith('Unexpected character')) cause = `unexpected ${token}`;
  if (/^\[\*?\]/.test(source.slice(Math.max(offset - 1, 0)))) cause = EACH_ITEM;
  const comparison = MISSPELT_COMPARISONS[source.slice(offset, offset + 2)] ?? '==';
  if (source[offset] === '=') cause += `. To compare, write ${comparison}`;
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
