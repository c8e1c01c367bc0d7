/**
 * An operand is "unknown" if it reads an absent or mistyped declared field, which skips the check.
 * The library would then run no later operand, so these macros do. An operand that decides `&&`,
 * `||`, `all` or `exists` gives the result. Otherwise an error does, and otherwise the skip.
 */
import type { ASTNode, Environment } from '@marcbachmann/cel-js';
import { contains, isOperator } from './expr.ts';
import type { Expr } from './expr.ts';
import { SKIPPED } from './failure.ts';

interface Checker {
  check(node: ASTNode, context: unknown): unknown;
}

interface Runner {
  run(node: ASTNode, context: unknown): unknown;
}

export function canBeUnknown(expr: Expr): boolean {
  return contains(expr, (each) => each.kind === 'read' && each.declared);
}

const SAFE_KINDS = new Set([
  'literal',
  'list',
  'referenceList',
  'present',
  'isNull',
  'ifAbsent',
  'skipIfAbsent',
]);
const SAFE_OPERATORS = ['==', '!=', '<', '<=', '>', '>=', 'in', '&&', '||', '!', '?:'];

export function canFail(expr: Expr): boolean {
  return contains(expr, (each) => {
    if (each.type === 'dyn') return true;
    if (each.kind === 'read') return !each.declared;
    if (each.kind === 'operator' && each.type === 'double') return false;
    return !SAFE_KINDS.has(each.kind) && !isOperator(each, ...SAFE_OPERATORS);
  });
}

/**
 * Whether one operand can skip the check while another can end in an error. The order of evaluation
 * would then decide between the two.
 */
export function orderMatters(operands: readonly Expr[]): boolean {
  const failing = operands.filter(canFail);
  return operands.some((each) => failing.some((other) => other !== each) && canBeUnknown(each));
}

/** The macros' working state. Evaluation is synchronous, so one copy serves the whole process. */
let sawUnknown = false;
let operandTypes: unknown[] = [];
let operandValues: unknown[] = [];

/** Runs a node, and returns SKIPPED in place of throwing it. Any other failure is still thrown. */
function attempt(runner: Runner, node: ASTNode, context: unknown): unknown {
  try {
    return runner.run(node, context);
  } catch (failure) {
    if (failure !== SKIPPED) throw failure;
    return SKIPPED;
  }
}

/**
 * `_deferUnknown(x, substitute)` gives x. If x would skip the check, it gives the substitute, and
 * sets `sawUnknown` so that the enclosing `_resolveUnknown` can skip the check later.
 */
function deferUnknown([operand, substitute]: ASTNode[]): object {
  return {
    typeCheck: (checker: Checker, _: unknown, context: unknown) => checker.check(operand!, context),
    evaluate(runner: Runner, _: unknown, context: unknown) {
      const value = attempt(runner, operand!, context);
      if (value !== SKIPPED) return value;
      sawUnknown = true;
      return substitute!.args;
    },
  };
}

/**
 * `_resolveUnknown(x, decisive)` gives x. If `_deferUnknown` put off a skip inside x, the skip is
 * thrown now, unless x has the decisive value, such as true for `||`.
 */
function resolveUnknown([whole, decisive]: ASTNode[]): object {
  return {
    typeCheck: (checker: Checker, _: unknown, context: unknown) => checker.check(whole!, context),
    evaluate(runner: Runner, _: unknown, context: unknown) {
      const outer = sawUnknown;
      sawUnknown = false;
      try {
        const value = runner.run(whole!, context);
        if (sawUnknown && value !== decisive!.args) throw SKIPPED;
        return value;
      } finally {
        sawUnknown = outer;
      }
    },
  };
}

/**
 * `_withOperands([a, b], _operand(0) + _operand(1))` runs all operands before the operation, so
 * that an error in one wins over a skip in another.
 */
function withOperands([list, operation]: ASTNode[]): object {
  const operands = list!.args as ASTNode[];
  return {
    typeCheck(checker: Checker, _: unknown, context: unknown) {
      operandTypes = operands.map((node) => checker.check(node, context));
      return checker.check(operation!, context);
    },
    evaluate(runner: Runner, _: unknown, context: unknown) {
      operandValues = operands.map((node) => attempt(runner, node, context));
      if (operandValues.includes(SKIPPED)) throw SKIPPED;
      try {
        return runner.run(operation!, context);
      } finally {
        // The values are dropped, because they would keep the record's contents in memory.
        operandValues = [];
      }
    },
  };
}

function operand([position]: ASTNode[]): object {
  const index = Number(position!.args);
  return { typeCheck: () => operandTypes[index], evaluate: () => operandValues[index] };
}

export function registerUnknown(cel: Environment): void {
  const macros = {
    '_deferUnknown(ast, ast): dyn': deferUnknown,
    '_resolveUnknown(ast, ast): dyn': resolveUnknown,
    '_withOperands(ast, ast): dyn': withOperands,
    '_operand(ast): dyn': operand,
  };
  for (const [signature, expand] of Object.entries(macros)) {
    cel.registerFunction(signature, ({ args }: { args: ASTNode[] }) => {
      return { ...expand(args), async: false };
    });
  }
}
