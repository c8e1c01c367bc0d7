/**
 * The reference evaluator runs any type-checked expression on the CEL library. It defines the
 * results that the generated code in ../fast must match.
 */
import { budget, OVER_BUDGET } from './budget.ts';
import { cel, Inputs } from './environment.ts';
import type { InputReader } from './environment.ts';
import { descendants, ExpressionError } from './expr.ts';
import type { Expr } from './expr.ts';
import type { ReferenceList } from './functions/reference-lists.ts';
import { writeCel } from './write-cel.ts';

/** Gives the value of the expression, or the Error that stopped it. */
export type Evaluator = (reader: InputReader) => unknown;

export function createEvaluator(expr: Expr): Evaluator {
  const run = cel.parse(writeCel(expr));
  const { error } = run.check();
  if (error) throw new ExpressionError(error.summary, 0);
  const lists: ReferenceList[] = [];
  for (const part of descendants(expr)) {
    if (part.kind === 'referenceList') lists[part.number] = part.list;
  }

  return (reader) => {
    // Failures are ordinary here, and capturing their stacks would cost more than evaluating.
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    budget.exceeded = false;
    budget.words = budget.wordsPerExpression;
    let result: unknown;
    try {
      result = run({ inputs: new Inputs(reader, lists) });
    } catch (failure) {
      result = failure;
    }
    Error.stackTraceLimit = stackTraceLimit;
    return budget.exceeded ? OVER_BUDGET : result;
  };
}
