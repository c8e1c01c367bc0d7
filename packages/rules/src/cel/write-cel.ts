/** Writes a checked expression as the text that the library runs, with cost accounting added. */
import { UnsignedInt } from '@marcbachmann/cel-js/evaluator';
import { registeredName } from './environment.ts';
import { descendants } from './expr.ts';
import type { Expr, Operation } from './expr.ts';

/** What a call costs in a loop, in units of one operator, on operands that are not charged for. */
const CALL_COST = 5;
const MATCH_COST = 50;

/** Operations whose work does not grow with their operands. */
const CONSTANT_TIME = new Set(['&&', '||', '!', '?:', '[]', 'dyn', 'type']);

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

function isConstant(expr: Expr): boolean {
  return descendants(expr).every(
    ({ kind }) => kind === 'literal' || kind === 'list' || kind === 'map',
  );
}

function isWeighed(parent: Expr, index: number): boolean {
  const arg = parent.args[index]!;
  if (parent.kind !== 'operator' && parent.kind !== 'call') return false;
  const name = parent.kind === 'call' ? parent.name : parent.operator;
  if (CONSTANT_TIME.has(name) || isConstant(arg)) return false;
  if (/^(list|map)/.test(arg.type) && name === 'size') return false;
  if (arg.type.startsWith('map') && name === 'in' && index === 1) return false;
  return /^(string|bytes|list|map|dyn)/.test(arg.type);
}

function bodyCost(body: readonly Expr[]): number {
  let cost = 0;
  for (const expr of body.flatMap((part) => [...descendants(part)])) {
    if (expr.kind !== 'call') cost += 1;
    else cost += expr.name === 'matches' ? MATCH_COST : CALL_COST;
  }
  return cost;
}

export function writeCel(expr: Expr): string {
  const args = expr.args.map((arg, index) =>
    isWeighed(expr, index) ? `_weigh(${writeCel(arg)})` : writeCel(arg),
  );
  if (expr.kind === 'macro' && expr.name !== 'cel.bind') {
    args[0] = `_loop(${args[0]}, ${bodyCost(expr.args.slice(1))})`;
  }
  if (expr.kind === 'call' && expr.name === 'matches' && expr.args[1]!.kind !== 'literal') {
    args[1] = `_pattern(${args[1]})`;
  }
  const text = writeOperation(expr, args);
  // The library misses the overflow of negating the least int, and of dividing it by -1.
  const unchecked =
    expr.kind === 'operator' &&
    (expr.operator === '/' || (expr.operator === '-' && args.length === 1));
  return unchecked && expr.type !== 'double' ? `_inRange(${text})` : text;
}
