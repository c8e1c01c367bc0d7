/**
 * The tree of a type-checked expression, which both the reference evaluator and the fast path
 * compile.
 */
import type { Spelling } from '@kafka-gatekeeper/serde';
import type { ReferenceList } from './functions/reference-lists.ts';
import type { Path } from './path.ts';

export type KafkaProperty = 'key' | 'headers' | 'topic' | 'timestamp';

/** What a rule says about a field. */
export interface Declaration extends Spelling {
  /** Whether a valid record may have no value here, because the field is optional or nullable. */
  readonly mayLackValue: boolean;
  readonly nullable?: boolean;
  /** True for a list or an item that only a name such as `items[].price` declares. It has no check. */
  readonly implied?: boolean;
}

export interface FieldInput {
  /** The field's name in messages. Unlike `path`, it starts at the rule's root. */
  readonly name: string;
  readonly path: Path;
  readonly declared: Declaration | undefined;
}

/** Something that a rule reads from a record. */
export type Input = FieldInput | { readonly name: string; readonly kafka: KafkaProperty };

export type Operation =
  /** `text` is a double as the author wrote it, which may have more digits than a double holds. */
  | { kind: 'literal'; value: unknown; text?: string }
  /**
   * Reads an input. `declared` is true if the rule declares the field or one of its parents. If
   * that declared field is absent or mistyped, the read gives "unknown", which can skip the check.
   * This and the next two kinds have an argument if the field is in a list item: that item.
   */
  | { kind: 'read'; input: number; as: string; declared: boolean }
  | { kind: 'present'; input: number }
  | { kind: 'isNull'; input: number }
  /**
   * Gives `value` if the optional field is absent, and otherwise gives its first argument. A second
   * argument is the list item that holds the field.
   */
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

export type Expr = Readonly<Operation> & {
  readonly type: string;
  readonly args: readonly Expr[];
  /** Set if the value is a declared list or one of its items, whose fields then keep their types. */
  readonly declaredAt?: Path;
};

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

/** The numbers of the inputs that an expression reads or tests, but for the fields of a loop's items. */
export function inputsOf(expr: Expr): number[] {
  const numbers = descendants(expr).flatMap((part) =>
    'input' in part && part.args.length === 0 ? [part.input] : [],
  );
  return [...new Set(numbers)];
}

export class ExpressionError extends Error {
  /** The position in the expression's text, counted from 0. */
  readonly offset: number;

  constructor(message: string, offset: number) {
    super(message);
    this.offset = offset;
  }
}
