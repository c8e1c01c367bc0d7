/**
 * The library stops at the first operand that is unknown or fails, so their order would decide
 * between a pass and an error. These macros put an unknown aside until the other operands have run.
 * An error therefore always shows, unless `&&`, `||`, `all` or `exists` is decided without it.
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

const SAFE_KINDS = new Set(['literal', 'list', 'present', 'ifAbsent', 'skipIfAbsent']);
const SAFE_OPERATORS = ['==', '!=', '<', '<=', '>', '>=', 'in', '&&', '||', '!', '?:'];

export function canFail(expr: Expr): boolean {
  return contains(expr, (each) => {
    if (each.type === 'dyn') return true;
    if (each.kind === 'read') return !each.declared;
    if (each.kind === 'operator' && each.type === 'double') return false;
    return !SAFE_KINDS.has(each.kind) && !isOperator(each, ...SAFE_OPERATORS);
  });
}

/** Whether one of the operands can be unknown while another fails. */
export function orderMatters(operands: readonly Expr[]): boolean {
  const failing = operands.filter(canFail);
  return operands.some((each) => failing.some((other) => other !== each) && canBeUnknown(each));
}

/** Evaluation is synchronous, so these serve the process. */
let metUnknown = false;
let operandTypes: unknown[] = [];
let operandValues: unknown[] = [];

/** Gives SKIPPED as a value, and lets any other failure through. */
function attempt(runner: Runner, node: ASTNode, context: unknown): unknown {
  try {
    return runner.run(node, context);
  } catch (failure) {
    if (failure !== SKIPPED) throw failure;
    return SKIPPED;
  }
}

/** `_putAside(x, standIn)` is x. If x is unknown, it is the stand-in, and `_settle` is told. */
function putAside([operand, standIn]: ASTNode[]): object {
  return {
    typeCheck: (checker: Checker, _: unknown, context: unknown) => checker.check(operand!, context),
    evaluate(runner: Runner, _: unknown, context: unknown) {
      const value = attempt(runner, operand!, context);
      if (value !== SKIPPED) return value;
      metUnknown = true;
      return standIn!.args;
    },
  };
}

/** `_settle(x, decisive)` is x, but unknown if an unknown was put aside and x is not decisive. */
function settle([whole, decisive]: ASTNode[]): object {
  return {
    typeCheck: (checker: Checker, _: unknown, context: unknown) => checker.check(whole!, context),
    evaluate(runner: Runner, _: unknown, context: unknown) {
      const outer = metUnknown;
      metUnknown = false;
      try {
        const value = runner.run(whole!, context);
        if (metUnknown && value !== decisive!.args) throw SKIPPED;
        return value;
      } finally {
        metUnknown = outer;
      }
    },
  };
}

/** `_given([a, b], _operand(0) + _operand(1))` runs all the operands, and then the operation. */
function given([list, operation]: ASTNode[]): object {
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
        // The values must not keep a record in memory.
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
    '_putAside(ast, ast): dyn': putAside,
    '_settle(ast, ast): dyn': settle,
    '_given(ast, ast): dyn': given,
    '_operand(ast): dyn': operand,
  };
  for (const [signature, expand] of Object.entries(macros)) {
    cel.registerFunction(signature, ({ args }: { args: ASTNode[] }) => {
      return { ...expand(args), async: false };
    });
  }
}
