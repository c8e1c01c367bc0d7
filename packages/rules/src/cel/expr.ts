/** A type-checked expression. The general evaluator and the compiler both start from this. */
import type { FieldType } from '@kafka-gatekeeper/crds';

export type KafkaProperty = 'key' | 'headers' | 'topic' | 'timestamp';

/** Something that a rule reads from a record. */
export type Input =
  | { readonly path: readonly string[]; readonly declared: FieldType | undefined }
  | { readonly kafka: KafkaProperty };

export type Operation =
  | { kind: 'literal'; value: unknown }
  | { kind: 'read'; input: number; as: string }
  | { kind: 'present'; input: number }
  /** A variable of a macro, or the name of a type. */
  | { kind: 'name'; name: string }
  /** `has()` on something that is not an input, such as the variable of a macro. */
  | { kind: 'has'; path: readonly string[] }
  | { kind: 'operator'; operator: string }
  /** The first argument of a method is its receiver. */
  | { kind: 'call'; name: string; method: boolean }
  | { kind: 'list' }
  /** Keys and values alternate. */
  | { kind: 'map' }
  /** The first argument is the range, or for `cel.bind` the bound value. */
  | { kind: 'macro'; name: string; variable: string };

export type Expr = Readonly<Operation> & { readonly type: string; readonly args: readonly Expr[] };

export function literal(value: unknown, type: string): Expr {
  return { kind: 'literal', value, type, args: [] };
}

export function* descendants(expr: Expr): Generator<Expr> {
  yield expr;
  for (const arg of expr.args) yield* descendants(arg);
}

export class ExpressionError extends Error {
  /** Counted from 0. */
  readonly offset: number;

  constructor(message: string, offset: number) {
    super(message);
    this.offset = offset;
  }
}
