/**
 * Compiles the common kinds of expression to JavaScript that never throws or allocates. Where an
 * expression would end in an error, charge the cost budget or need an int beyond 2^53, the code
 * breaks to the label `reference`, and the reference evaluator runs the whole check.
 */
import { Kind, parseDate, type ValueType } from '@kafka-gatekeeper/serde';
import { FREE_LENGTH } from '../cel/budget.ts';
import type { Expr } from '../cel/expr.ts';
import { CalendarDate, parseDuration, parseTimestamp, SECOND } from '../cel/time.ts';
import { orderMatters } from '../cel/unknown.ts';
import type { Binding, BoundField } from '../engine/bind-inputs.ts';
import { js } from './code.ts';
import type { Code, FunctionBuilder } from './code.ts';
import { FUNCTIONS, matcher } from './compile-calls.ts';
import { isInSlots, type SlotCode } from './slot-code.ts';

const COMPARISONS = new Map([
  ['==', js`===`],
  ['!=', js`!==`],
  ['<', js`<`],
  ['<=', js`<=`],
  ['>', js`>`],
  ['>=', js`>=`],
]);
const ARITHMETIC = new Map([
  ['+', js`+`],
  ['-', js`-`],
  ['*', js`*`],
  ['/', js`/`],
  ['%', js`%`],
]);

/**
 * The times, in seconds, that generated code may compute. They lie safely inside each type's
 * limits, and a result outside them is left to the reference evaluator.
 */
const TIME_RANGES: Record<string, Code[]> = {
  timestamp: [js`-62e9`, js`253e9`],
  date: [js`-62e9`, js`253e9`],
  duration: [js`-9e9`, js`9e9`],
};

/** Two decimals of up to this many digits are equal if their nearest doubles are. */
const DIGITS_OF_A_DOUBLE = 15;

export class NotCovered extends Error {}

function covered<T>(value: T | undefined): T {
  if (value === undefined) throw new NotCovered();
  return value;
}

function isScalar(type: string): boolean {
  return type === 'int' || type === 'double' || type === 'string' || type === 'bool';
}

/** Ints and doubles are both JavaScript numbers here, and compare as such. */
function comparedAs(type: string): string {
  return type === 'int' ? 'double' : type;
}

function timeLiteral(type: string, text: unknown): { nanos: bigint } | undefined {
  if (typeof text !== 'string') return undefined;
  if (type === 'date') return new CalendarDate(parseDate(text)!);
  return type === 'timestamp' ? parseTimestamp(text) : parseDuration(text);
}

export class ExpressionCompiler {
  readonly #out: FunctionBuilder;
  readonly #slots: SlotCode;
  readonly #inputs: Binding['inputs'];
  /** The label to which generated code breaks when an absent field would skip the check. */
  #skip: Code;

  constructor(out: FunctionBuilder, slots: SlotCode, inputs: Binding['inputs'], skip: Code) {
    this.#out = out;
    this.#slots = slots;
    this.#inputs = inputs;
    this.#skip = skip;
  }

  /**
   * Emits the code for an expression and returns its value, or throws NotCovered. An undeclared
   * field is assumed to have the type `guess`. Other values go to the reference evaluator.
   */
  scalar(expr: Expr, guess = 'bool'): Code {
    if (expr.kind === 'read')
      return this.#read(expr.input, expr.type === 'dyn' ? guess : expr.type);
    if (expr.kind === 'skipIfAbsent') return this.#skipIfAbsent(expr.inputs, expr.args[0]!);
    if (!isScalar(expr.type)) throw new NotCovered();
    switch (expr.kind) {
      case 'literal':
        return this.#out.constant(this.#literal(expr));
      case 'present':
        return this.#slots.present(this.#field(expr.input).slot);
      case 'isNull':
        return this.#slots.is(this.#field(expr.input).slot, Kind.Null);
      case 'ifAbsent':
        return this.#ifAbsent(expr.input, expr.value, expr.args[0]!);
      case 'call':
        return this.#call(expr.name, expr.args);
      case 'operator':
        return this.#operator(expr.operator, expr);
      default:
        throw new NotCovered();
    }
  }

  #require(condition: Code): void {
    this.#out.emit(js`if (!(${condition})) break reference;`);
  }

  #ifAbsent(input: number, value: boolean, otherwise: Expr): Code {
    const result = this.#out.variable(value ? js`true` : js`false`);
    this.#out.emit(js`if (!${this.#slots.plainlyAbsent(this.#field(input))}) {`);
    this.#out.emit(js`${result} = ${this.scalar(otherwise)}; }`);
    return result;
  }

  #skipIfAbsent(inputs: readonly number[], otherwise: Expr): Code {
    const tests = inputs.map((input) => this.#slots.present(this.#field(input).slot));
    const anyPresent = tests.reduce((others, test) => js`${others} || ${test}`);
    this.#out.emit(js`if (!(${anyPresent})) break ${this.#skip};`);
    return this.scalar(otherwise);
  }

  /**
   * Compiles two operands. If the first would skip the check, the second still runs, so that an
   * error in the second wins over the skip.
   */
  #both(first: Expr, second: Expr, compile: (operand: Expr) => Code[]): [Code[], Code[]] {
    if (!orderMatters([first, second])) return [compile(first), compile(second)];
    const outer = this.#skip;
    const skipped = this.#out.variable(js`true`);
    // These variables start as numbers, because V8 would otherwise box each double on the heap.
    const kept = [this.#out.variable(js`0`), this.#out.variable(js`0`)];
    this.#skip = this.#out.freshName();
    this.#out.emit(js`${this.#skip}: {`);
    compile(first).forEach((part, index) => this.#out.emit(js`${kept[index]!} = ${part};`));
    this.#out.emit(js`${skipped} = false; }`);
    this.#skip = outer;
    const other = compile(second);
    this.#out.emit(js`if (${skipped}) break ${outer};`);
    return [kept, other];
  }

  #scalars(first: Expr, second: Expr | undefined, guess?: string): [Code, Code?] {
    if (second === undefined) return [this.scalar(first, guess)];
    const [[a], [b]] = this.#both(first, second, (operand) => [this.scalar(operand, guess)]);
    return [a!, b];
  }

  #literal(expr: Expr): unknown {
    if (expr.kind !== 'literal' || !isScalar(expr.type)) throw new NotCovered();
    if (expr.type !== 'int') return expr.value;
    return covered(Number.isSafeInteger(Number(expr.value)) ? Number(expr.value) : undefined);
  }

  #field(number: number): BoundField {
    const input = this.#inputs[number]!;
    return covered('path' in input && isInSlots(input) ? input : undefined);
  }

  #requireType(number: number, type: ValueType): number {
    const { slot, declared, declaredParents } = this.#field(number);
    for (const needed of declared ? [slot] : declaredParents.map((parent) => parent.slot)) {
      this.#out.emit(js`if (!${this.#slots.present(needed)}) break ${this.#skip};`);
    }
    this.#require(this.#slots.isKnownToBe(slot, declared ?? { type }));
    return slot;
  }

  #read(number: number, type: string): Code {
    if (!isScalar(type)) throw new NotCovered();
    const slot = this.#requireType(number, type as ValueType);
    if (type === 'bool') return this.#slots.bool(slot);
    if (type === 'string') {
      this.#require(this.#slots.isAtMost(slot, FREE_LENGTH));
      return this.#out.variable(this.#slots.string(slot));
    }
    const value = this.#out.variable(this.#slots.number(slot));
    if (type === 'int') return this.#int(value);
    // NaN means that the fast decoder could not convert the number exactly. A declared double is
    // then parsed slowly. An undeclared number may be a huge int, so the reference evaluator takes
    // it.
    if (this.#field(number).declared) {
      this.#out.emit(js`if (${value} !== ${value}) ${value} = ${this.#slots.slowNumber(slot)};`);
    } else {
      this.#require(js`${value} === ${value}`);
    }
    return value;
  }

  /**
   * Emits code that leaves an int beyond JavaScript's safe integers to the reference evaluator.
   * Adding zero turns -0, which CEL's ints lack, into 0.
   */
  #int(value: Code): Code {
    const result = this.#out.variable(js`${value} + 0`);
    this.#require(js`Math.abs(${result}) <= ${Number.MAX_SAFE_INTEGER}`);
    return result;
  }

  #call(name: string, args: readonly Expr[]): Code {
    const [text, pattern] = args;
    const isMatch = name === 'matches' && pattern!.kind === 'literal' && pattern!.type === 'string';
    // An undeclared argument is assumed to be a string. If the record holds any other type, the
    // reference evaluator runs the check.
    const types = args.map(({ type }) => (type === 'dyn' ? 'string' : type));
    if (isMatch && types[0] !== 'string') throw new NotCovered();
    const run = isMatch
      ? matcher(pattern!.value as string)
      : FUNCTIONS.get(`${name}(${types.join()})`);
    const [first, second] = this.#scalars(text!, isMatch ? undefined : args[1], 'string');
    const call = js`${this.#out.constant(covered(run))}(${first}${second ? js`, ${second}` : js``})`;
    const result = this.#out.variable(call);
    this.#require(js`${result} !== undefined`);
    return result;
  }

  #operator(operator: string, { args, type }: Expr): Code {
    const [left, right] = args as [Expr, Expr];
    if (operator === '&&' || operator === '||')
      return this.#logical(operator === '||', left, right);
    if (operator === '!') return js`(!${this.scalar(left)})`;
    if (operator === 'in') return this.#membership(left, right);
    if (COMPARISONS.has(operator)) return this.#comparison(COMPARISONS.get(operator)!, left, right);
    if (operator === '?:') return this.#conditional(args, type);
    if ((type !== 'int' && type !== 'double') || args.some((arg) => arg.type !== type))
      throw new NotCovered();
    const symbol = covered(ARITHMETIC.get(operator));
    const [a, b] = this.#scalars(left, args[1]);
    if (type === 'double') return this.#out.variable(b ? js`${a} ${symbol} ${b}` : js`-${a}`);
    if (b === undefined) return this.#int(js`-${a}`);
    // Dividing by zero gives NaN, which `#int` hands to the reference evaluator like an overflow.
    return this.#int(
      operator === '/' ? js`(${a} - ${a} % ${b}) / ${b}` : js`(${a} ${symbol} ${b})`,
    );
  }

  /**
   * Compiles `||` if `decisive` is true, and otherwise `&&`. One side can decide the result even if
   * the other side would skip the check.
   */
  #logical(decisive: boolean, left: Expr, right: Expr): Code {
    const decides = decisive ? js`true` : js`false`;
    const result = this.#out.variable(js`${decides}`);
    const skipped = this.#out.variable(js`true`);
    const [done, outer] = [this.#out.freshName(), this.#skip];
    this.#skip = this.#out.freshName();
    this.#out.emit(js`${done}: { ${this.#skip}: {`);
    this.#out.emit(
      js`if (${this.scalar(left)} === ${decides}) break ${done}; ${skipped} = false; }`,
    );
    this.#skip = outer;
    this.#out.emit(js`if (${this.scalar(right)} === ${decides}) break ${done};`);
    this.#out.emit(js`if (${skipped}) break ${outer}; ${result} = !${decides}; }`);
    return result;
  }

  #conditional([condition, whenTrue, whenFalse]: readonly Expr[], type: string): Code {
    if (whenTrue!.type !== type || whenFalse!.type !== type) throw new NotCovered();
    const result = this.#out.variable(js`undefined`);
    this.#out.emit(js`if (${this.scalar(condition!)}) {`);
    this.#out.emit(js`${result} = ${this.scalar(whenTrue!)}; } else {`);
    this.#out.emit(js`${result} = ${this.scalar(whenFalse!)}; }`);
    return result;
  }

  #membership(item: Expr, list: Expr): Code {
    if (list.kind === 'referenceList') {
      const value = this.scalar(item, 'string');
      return this.#out.variable(js`${this.#out.constant(list.list)}.has(${value})`);
    }
    if (list.kind !== 'list') throw new NotCovered();
    const values = new Set(list.args.map((arg) => this.#literal(arg)));
    const value = this.scalar(item, comparedAs(covered(list.args[0]).type));
    return this.#out.variable(js`${this.#out.constant(values)}.has(${value})`);
  }

  #comparison(symbol: Code, left: Expr, right: Expr): Code {
    if (left.type in TIME_RANGES && right.type in TIME_RANGES) {
      const [a, b] = this.#both(left, right, (operand) => this.#time(operand));
      return this.#out.variable(js`(${a[0]!} - ${b[0]!} || ${a[1]!} - ${b[1]!}) ${symbol} 0`);
    }
    if (left.type === 'decimal') {
      const [a, b] = this.#both(left, right, (operand) => this.#decimal(operand));
      // Rounding to doubles keeps the order of two decimals, but can make different ones equal. So
      // equal doubles are trusted only if both decimals are short.
      this.#require(js`${a[0]!} !== ${b[0]!} || (${a[1]!} && ${b[1]!})`);
      return this.#out.variable(js`${a[0]!} ${symbol} ${b[0]!}`);
    }
    const type = comparedAs(left.type === 'dyn' ? right.type : left.type);
    const [a, b] = this.#scalars(left, right, type);
    return this.#out.variable(js`${a} ${symbol} ${b!}`);
  }

  /**
   * Returns code for a decimal's nearest double, and for whether the decimal has so few digits that
   * equal doubles mean equal decimals.
   */
  #decimal(expr: Expr): [Code, Code] {
    if (expr.kind === 'read') {
      const slot = this.#requireType(expr.input, 'decimal');
      const value = this.#out.variable(this.#slots.number(slot));
      this.#require(js`${value} === ${value}`);
      return [value, this.#slots.isAtMost(slot, DIGITS_OF_A_DOUBLE)];
    }
    if (expr.kind !== 'internal' || expr.name !== 'decimalLiteral') throw new NotCovered();
    const text = this.#literal(expr.args[0]!) as string;
    // With an exponent, a short number can be too small for a double.
    const isShort = text.length <= DIGITS_OF_A_DOUBLE && !/e/i.test(text);
    return [this.#out.constant(Number(text)), isShort ? js`true` : js`false`];
  }

  /** Returns a timestamp or duration as whole seconds, and nanoseconds that are never negative. */
  #time(expr: Expr): [Code, Code] {
    const [lowest, highest] = covered(TIME_RANGES[expr.type]);
    if (expr.kind === 'read') {
      const slot = this.#requireType(expr.input, 'timestamp');
      return this.#slots.time(slot, this.#field(expr.input).declared!);
    }
    if (expr.kind === 'call') {
      const { nanos } = covered(timeLiteral(expr.name, this.#literal(expr.args[0]!)));
      const part = ((nanos % SECOND) + SECOND) % SECOND;
      return [
        this.#out.constant(Number((nanos - part) / SECOND)),
        this.#out.constant(Number(part)),
      ];
    }
    const symbol = covered(expr.kind === 'operator' ? ARITHMETIC.get(expr.operator) : undefined);
    const [a, b] = this.#both(expr.args[0]!, expr.args[1]!, (operand) => this.#time(operand));
    const sum = this.#out.variable(js`${a[1]!} ${symbol} ${b[1]!}`);
    const carry = this.#out.variable(js`Math.floor(${sum} / 1e9)`);
    const seconds = this.#out.variable(js`${a[0]!} ${symbol} ${b[0]!} + ${carry}`);
    this.#require(js`${seconds} > ${lowest!} && ${seconds} < ${highest!}`);
    return [seconds, this.#out.variable(js`${sum} - ${carry} * 1e9`)];
  }
}
