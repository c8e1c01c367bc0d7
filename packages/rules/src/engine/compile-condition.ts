/** Compiles one expression of a rule, and turns its mistakes into problems with a place. */
import { checkExpression } from '../cel/check-expression.ts';
import { createEvaluator, type Evaluator } from '../cel/evaluator.ts';
import { ExpressionError, type Expr } from '../cel/expr.ts';
import type { Path } from '../cel/path.ts';
import type { Scope } from '../cel/scope.ts';
import { problemAt, type Problem } from '../problem.ts';

export interface Compiled {
  readonly expr: Expr;
  readonly evaluate: Evaluator;
}

export interface ExpressionSource {
  readonly text: string;
  readonly place: Problem['path'];
  /** The field whose rule the expression is. */
  readonly ownField?: Path;
  /** Checks and rewrites the type-checked expression. It may throw an ExpressionError. */
  finish(checked: Expr): Expr;
}

export function requireCondition(expr: Expr): Expr {
  if (expr.type === 'bool' || expr.type === 'dyn') return expr;
  throw new ExpressionError(`must be true or false, but its type is ${expr.type}`, 0);
}

/** Returns undefined, and adds to `problems`, if the expression is not valid. */
export function compileExpression(
  source: ExpressionSource,
  scope: Scope,
  problems: Problem[],
): Compiled | undefined {
  try {
    const expr = source.finish(checkExpression(source.text, scope, source.ownField));
    return { expr, evaluate: createEvaluator(expr) };
  } catch (error) {
    const column = error instanceof ExpressionError ? error.offset + 1 : 1;
    const problem = problemAt(source.place, (error as Error).message);
    problems.push({ ...problem, expression: source.text, column });
    return undefined;
  }
}
