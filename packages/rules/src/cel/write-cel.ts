/**
 * Writes a type-checked expression as text for the CEL library to run, with cost accounting added.
 */
import { UnsignedInt } from '@marcbachmann/cel-js/evaluator';
import { buildsValue, isLoop, itemCost, chargeFunctionFor } from './cost.ts';
import { readerOfType, registeredName } from './environment.ts';
import { isOperator } from './expr.ts';
import type { Expr, Operation } from './expr.ts';
import { canBeUnknown, canFail, orderMatters } from './unknown.ts';

/** For each operation, the value that settles its result as soon as one operand or item has it. */
const DECISIVE = new Map([
  ['&&', false],
  ['all', false],
  ['||', true],
  ['exists', true],
]);

function writeString(text: string): string {
  const escape = (char: string): string => `\\x${char.charCodeAt(0).toString(16).padStart(2, '0')}`;
  return `"${text.replace(/["\\\n\r]/g, escape)}"`;
}

function writeLiteral(value: unknown): string {
  if (typeof value === 'string') return writeString(value);
  if (value instanceof UnsignedInt) return `${value.value}u`;
  if (value instanceof Uint8Array) {
    return `b"${Buffer.from(value).toString('hex').replace(/../g, '\\x$&')}"`;
  }
  if (typeof value !== 'number') return `(${String(value)})`;
  return `(${Object.is(value, -0) ? '-' : ''}${value.toExponential()})`;
}

/** Writes the inputs of a list item, or else those of the record. */
function writeInputs(item: string | undefined): string {
  return item === undefined ? 'inputs' : `_inputsOf(${item})`;
}

/** Writes one operation, whose operands are already text. */
export function writeOperation(operation: Operation, args: readonly string[]): string {
  const [first, second, third] = args;
  switch (operation.kind) {
    case 'literal':
      return writeLiteral(operation.value);
    case 'read':
      return `${writeInputs(first)}.${readerOfType(operation.as)}(${operation.input})`;
    case 'present':
      return `${writeInputs(first)}._present(${operation.input})`;
    case 'isNull':
      return `${writeInputs(first)}._isNull(${operation.input})`;
    case 'ifAbsent':
      return `(${writeInputs(second)}._plainlyAbsent(${operation.input}) ? ${operation.value} : ${first})`;
    case 'skipIfAbsent':
      return `(inputs._anyPresent([${operation.inputs.join(', ')}]) ? ${first} : _unknown())`;
    case 'referenceList':
      return `inputs._list(${operation.number})`;
    case 'internal':
      return `_${operation.name}(${args.join(', ')})`;
    case 'name':
      return operation.name;
    case 'has':
      return `_has(${first}, [${operation.path.map(writeString).join(', ')}])`;
    case 'list':
      return `[${args.join(', ')}]`;
    case 'map':
      return `{${args.map((arg, index) => (index % 2 === 0 ? `${arg}:` : `${arg},`)).join(' ')}}`;
    case 'macro':
      return operation.name === 'cel.bind'
        ? `cel.bind(${operation.variable}, ${first}, ${second})`
        : `${first}.${operation.name}(${[operation.variable, ...args.slice(1)].join(', ')})`;
    case 'call':
      return operation.method
        ? `${first}.${registeredName(operation.name)}(${args.slice(1).join(', ')})`
        : `${registeredName(operation.name)}(${args.join(', ')})`;
    case 'operator':
      if (operation.operator === '?:') return `(${first} ? ${second} : ${third})`;
      if (operation.operator === '[]') return `${first}[${second}]`;
      if (args.length === 1) return `(${operation.operator}${first})`;
      return `(${first} ${operation.operator} ${second})`;
  }
}

/** Wraps each operand in the function that charges the budget for it, if there is one. */
function charged(expr: Expr, operands: readonly string[]): string[] {
  const args = operands.map((text, index) => {
    const chargeFunction = chargeFunctionFor(expr, index);
    return chargeFunction ? `${chargeFunction}(${text})` : text;
  });
  if (isLoop(expr)) args[0] = `_loop(${args[0]}, ${itemCost(expr)})`;
  if (expr.kind === 'macro' && expr.name === 'map') args.push(`_chargeMemory(${args.pop()})`);
  if (expr.kind === 'call' && expr.name === 'matches' && expr.args[1]!.kind !== 'literal') {
    args[1] = `_pattern(${args[1]})`;
  }
  return args;
}

function writeMap(entries: readonly string[]): string {
  const keys = entries.filter((_, index) => index % 2 === 0);
  const values = entries.filter((_, index) => index % 2 === 1);
  return `_mapOf([${keys.join(', ')}], [${values.join(', ')}])`;
}

/**
 * Writes one operation with its cost accounting. Evaluation of the written operation stops at the
 * first operand that skips the check.
 */
function writeCharged(expr: Expr, operands: readonly string[]): string {
  if (expr.kind === 'map' && operands.length > 0) return writeMap(operands);
  const text = writeOperation(expr, charged(expr, operands));
  if (buildsValue(expr)) return `_chargeMemory(${text})`;
  // The library misses the overflow of negating the least int, and of dividing it by -1.
  const unchecked = isOperator(expr, '/') || (isOperator(expr, '-') && expr.args.length === 1);
  return unchecked && expr.type !== 'double' ? `_inRange(${text})` : text;
}

/**
 * Writes an operation that keeps running when an operand, from index `first` on, would skip the
 * check. A later operand can then still decide the result, or raise an error.
 */
function writeDeferring(
  expr: Expr,
  name: string,
  operands: readonly string[],
  first: number,
): string {
  const decisive = DECISIVE.get(name);
  // An operand that would skip the check is replaced by a value that decides nothing: true for `&&`
  // and `all`, and false for `||` and `exists`. In `filter` and `map`, false leaves the item out.
  const substitute = decisive === false;
  const args = operands.map((text, index) =>
    index < first ? text : `_deferUnknown(${text}, ${substitute})`,
  );
  return `_resolveUnknown(${writeCharged(expr, args)}, ${decisive ?? null})`;
}

/**
 * Writes an expression as CEL text. Whether it skips the check or ends in an error does not depend
 * on the order of its operands or items.
 */
export function writeCel(expr: Expr): string {
  const operands = expr.args.map(writeCel);
  if (expr.kind === 'macro') {
    const body = expr.args.slice(1);
    const mixes = isLoop(expr) && body.some(canBeUnknown) && body.some(canFail);
    return mixes ? writeDeferring(expr, expr.name, operands, 1) : writeCharged(expr, operands);
  }
  const isChoice = isOperator(expr, '?:') || expr.kind === 'ifAbsent';
  if (isChoice || !orderMatters(expr.args)) return writeCharged(expr, operands);
  if (expr.kind === 'operator' && DECISIVE.has(expr.operator)) {
    return writeDeferring(expr, expr.operator, operands, 0);
  }
  const results = operands.map((_, index) => `_operand(${index})`);
  return `_withOperands([${operands.join(', ')}], ${writeCharged(expr, results)})`;
}
