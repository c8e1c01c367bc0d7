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

/** The operands as text, each inside whatever charges for it. */
function writeOperands(expr: Expr): string[] {
  const args = expr.args.map((arg, index) => {
    const weigher = weigherOf(expr, index);
    return weigher ? `${weigher}(${writeCel(arg)})` : writeCel(arg);
  });
  if (isLoop(expr)) args[0] = `_loop(${args[0]}, ${itemCost(expr)})`;
  if (expr.kind === 'macro' && expr.name === 'map') args.push(`_keep(${args.pop()})`);
  if (expr.kind === 'call' && expr.name === 'matches' && expr.args[1]!.kind !== 'literal') {
    args[1] = `_pattern(${args[1]})`;
  }
  return args;
}

function writeWithMaps(expr: Expr, args: readonly string[]): string {
  if (expr.kind !== 'map' || args.length === 0) return writeOperation(expr, args);
  const keys = args.filter((_, index) => index % 2 === 0);
  const values = args.filter((_, index) => index % 2 === 1);
  return `_mapOf([${keys.join(', ')}], [${values.join(', ')}])`;
}

/** For an operation that goes on after an unknown operand, from the one at `first`. */
function writeSettled(expr: Expr, name: string, args: readonly string[], first: number): string {
  const decisive = DECISIVE.get(name);
  // The stand-in decides nothing. Where no result is decisive, it only leaves the item out.
  const standIn = decisive === false;
  const operands = args.map((arg, index) =>
    index < first ? arg : `_putAside(${arg}, ${standIn})`,
  );
  return `_settle(${writeOperation(expr, operands)}, ${decisive ?? null})`;
}

/** Writes the operation so that the order of its operands, or of its items, decides nothing. */
function writeInAnyOrder(expr: Expr, args: readonly string[]): string {
  if (expr.kind === 'macro') {
    const body = expr.args.slice(1);
    const mixes = isLoop(expr) && body.some(canBeUnknown) && body.some(canFail);
    return mixes ? writeSettled(expr, expr.name, args, 1) : writeOperation(expr, args);
  }
  if (isOperator(expr, '?:') || !orderMatters(expr.args)) return writeWithMaps(expr, args);
  if (expr.kind === 'operator' && DECISIVE.has(expr.operator)) {
    return writeSettled(expr, expr.operator, args, 0);
  }
  const operands = args.map((_, index) => `_operand(${index})`);
  return `_given([${args.join(', ')}], ${writeWithMaps(expr, operands)})`;
}

export function writeCel(expr: Expr): string {
  const text = writeInAnyOrder(expr, writeOperands(expr));
  if (builds(expr)) return `_keep(${text})`;
  // The library misses the overflow of negating the least int, and of dividing it by -1.
  const unchecked = isOperator(expr, '/') || (isOperator(expr, '-') && expr.args.length === 1);
  return unchecked && expr.type !== 'double' ? `_inRange(${text})` : text;
}
