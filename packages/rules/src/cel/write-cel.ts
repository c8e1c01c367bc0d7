/** Writes a checked expression as the text that the library runs, with cost accounting added. */
import { UnsignedInt } from '@marcbachmann/cel-js/evaluator';
import { builds, isLoop, itemCost, weigherOf } from './cost.ts';
import { registeredName } from './environment.ts';
import { isOperator } from './expr.ts';
import type { Expr, Operation } from './expr.ts';
import { canBeUnknown, canFail, orderMatters } from './unknown.ts';

/** The result that one operand or item is enough to give. */
const DECISIVE = new Map([
  ['&&', false],
  ['all', false],
  ['||', true],
  ['exists', true],
]);

function writeString(text: string): string {
  return `"${text.replace(/["\\\n\r]/g, (char) => `\\x${char.charCodeAt(0).toString(16).padStart(2, '0')}`)}"`;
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

/** One operation, on operands that are already text. */
export function writeOperation(operation: Operation, args: readonly string[]): string {
  const [first, second, third] = args;
  switch (operation.kind) {
    case 'literal':
      return writeLiteral(operation.value);
    case 'read':
      return `inputs._read_${operation.as}(${operation.input})`;
    case 'present':
      return `inputs._present(${operation.input})`;
    case 'ifAbsent':
      return `(inputs._leftOut(${operation.input}) ? ${operation.value} : ${first})`;
    case 'skipIfAbsent':
      return `(inputs._anyPresent([${operation.inputs.join(', ')}]) ? ${first} : _unknown())`;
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

/** Puts each operand inside whatever charges for it. */
function charged(expr: Expr, operands: readonly string[]): string[] {
  const args = operands.map((text, index) => {
    const weigher = weigherOf(expr, index);
    return weigher ? `${weigher}(${text})` : text;
  });
  if (isLoop(expr)) args[0] = `_loop(${args[0]}, ${itemCost(expr)})`;
  if (expr.kind === 'macro' && expr.name === 'map') args.push(`_keep(${args.pop()})`);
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

/** One operation with its accounting, which stops at the first operand that is unknown. */
function writeCharged(expr: Expr, operands: readonly string[]): string {
  if (expr.kind === 'map' && operands.length > 0) return writeMap(operands);
  const text = writeOperation(expr, charged(expr, operands));
  if (builds(expr)) return `_keep(${text})`;
  // The library misses the overflow of negating the least int, and of dividing it by -1.
  const unchecked = isOperator(expr, '/') || (isOperator(expr, '-') && expr.args.length === 1);
  return unchecked && expr.type !== 'double' ? `_inRange(${text})` : text;
}

/** For an operation that goes on after an unknown operand, from the one at `first`. */
function writeSettled(
  expr: Expr,
  name: string,
  operands: readonly string[],
  first: number,
): string {
  const decisive = DECISIVE.get(name);
  // The stand-in decides nothing. Where no result is decisive, it only leaves the item out.
  const standIn = decisive === false;
  const args = operands.map((text, index) =>
    index < first ? text : `_putAside(${text}, ${standIn})`,
  );
  return `_settle(${writeCharged(expr, args)}, ${decisive ?? null})`;
}

/** Writes each operation so that the order of its operands, or of its items, decides nothing. */
export function writeCel(expr: Expr): string {
  const operands = expr.args.map(writeCel);
  if (expr.kind === 'macro') {
    const body = expr.args.slice(1);
    const mixes = isLoop(expr) && body.some(canBeUnknown) && body.some(canFail);
    return mixes ? writeSettled(expr, expr.name, operands, 1) : writeCharged(expr, operands);
  }
  if (isOperator(expr, '?:') || !orderMatters(expr.args)) return writeCharged(expr, operands);
  if (expr.kind === 'operator' && DECISIVE.has(expr.operator)) {
    return writeSettled(expr, expr.operator, operands, 0);
  }
  const results = operands.map((_, index) => `_operand(${index})`);
  return `_given([${operands.join(', ')}], ${writeCharged(expr, results)})`;
}
