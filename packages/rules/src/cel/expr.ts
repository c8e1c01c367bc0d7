/**
 * The tree of a type-checked expression, which both the reference evaluator and the fast path
 * compile.
 */
import type { ValueType } from '@kafka-gatekeeper/serde';
import type { ReferenceList } from './functions/reference-lists.ts';

export type KafkaProperty = 'key' | 'headers' | 'topic' | 'timestamp';

/** Something that a rule reads from a record. */
export type Input =
  | {
      readonly path: readonly string[];
      readonly declared: ValueType | undefined;
      readonly optional: boolean;
    }
  | { readonly kafka: KafkaProperty };

export type Operation =
  /** `text` is a double as the author wrote it, which may have more digits than a double holds. */
  | { kind: 'literal'; value: unknown; text?: string }
  /**
   * Reads an input. `declared` is true if the rule declares the field or one of its parents. If
   * that declared field is absent or mistyped, the read gives "unknown", which can skip the check.
   */
  | { kind: 'read'; input: number; as: string; declared: boolean }
  | { kind: 'present'; input: number }
  /** Gives `value` if the optional field is absent, and otherwise gives its argument. */
  | { kind: 'ifAbsent'; input: number; value: boolean }
  /**
   * Gives "unknown", which can skip the check, if all the inputs are absent. Otherwise gives its
   * argument.
   */
  | { kind: 'skipIfAbsent'; inputs: readonly number[] }
  /** One of the rule's reference lists. It is only ever the right operand of `in`. */
  | { kind: 'referenceList'; number: number; list: ReferenceList }
  /** A call that the compiler has inserted, to a function that rules cannot call themselves. */
  | { kind: 'internal'; name: string }
  /** A variable of a macro, or the name of a type. */
  | { kind: 'name'; name: string }
  /** `has()` on something that is not an input, such as the variable of a macro. */
  | { kind: 'has'; path: readonly string[] }
  | { kind: 'operator'; operator: string }
  /** The first argument of a method is its receiver. */
  | { kind: 'call'; name: string; method: boolean }
  | { kind: 'list' }
  /** A map literal. Its arguments are keys and values in turn. */
  | { kind: 'map' }
  /** The first argument is the list or map to loop over, or for `cel.bind` the bound value. */
  | { kind: 'macro'; name: string; variable: string };

export type Expr = Readonly<Operation> & { readonly type: string; readonly args: readonly Expr[] };

export function literal(value: unknown, type: string): Expr {
  return { kind: 'literal', value, type, args: [] };
}

export function internal(name: string, type: string, args: readonly Expr[]): Expr {
  return { kind: 'internal', name, type, args };
}

export function isOperator(expr: Expr, ...operators: string[]): boolean {
  return expr.kind === 'operator' && operators.includes(expr.operator);
}

/** Whether the expression, or any part of it, passes the test. */
export function contains(expr: Expr, test: (part: Expr) => boolean): boolean {
  return test(expr) || expr.args.some((arg) => contains(arg, test));
}

export function* descendants(expr: Expr): Generator<Expr> {
  yield expr;
  for (const arg of expr.args) yield* descendants(arg);
}

export class ExpressionError extends Error {
  /** The position in the expression's text, counted from 0. */
  readonly offset: number;

  constructor(message: string, offset: number) {
    super(message);
    this.offset = offset;
  }
}
