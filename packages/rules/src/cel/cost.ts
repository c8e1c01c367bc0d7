/** What the parts of an expression are charged, as far as that is known before a record is. */
import { contains, descendants, isOperator } from './expr.ts';
import type { Expr } from './expr.ts';
import { compileRegex, STEPS_PER_UNIT } from './regex.ts';

/** What a call costs in a loop, in units of one operator, on operands that are not charged for. */
const CALL_COST = 5;
const DECIMAL_COST = 10;
const MATCH_COST = 50;

/** Operations whose work does not grow with their operands. */
const CONSTANT_TIME = new Set(['&&', '||', '!', '?:', '[]', 'dyn', 'type']);

function isWrittenOut(expr: Expr): boolean {
  return !contains(expr, ({ kind }) => kind !== 'literal' && kind !== 'list' && kind !== 'map');
}

/** The function of the budget that an operand passes through, if its size matters. */
export function weigherOf(parent: Expr, index: number): string | undefined {
  const arg = parent.args[index]!;
  if (parent.kind !== 'operator' && parent.kind !== 'call') return undefined;
  const name = parent.kind === 'call' ? parent.name : parent.operator;
  if (CONSTANT_TIME.has(name) || isWrittenOut(arg)) return undefined;
  if (!/^(string|bytes|list|map|dyn)/.test(arg.type)) return undefined;
  if (name === 'size') return /^(list|map)/.test(arg.type) ? undefined : '_weighText';
  if (name === 'in' && index === 1) return arg.type.startsWith('map') ? undefined : '_weighList';
  return '_weigh';
}

export function isLoop(expr: Expr): boolean {
  return expr.kind === 'macro' && expr.name !== 'cel.bind';
}

function costInLoop(expr: Expr): number {
  if (expr.kind === 'ifAbsent') return 0;
  if (expr.type === 'decimal') return DECIMAL_COST;
  if (expr.kind !== 'call') return 1;
  return expr.name === 'matches' ? MATCH_COST : CALL_COST;
}

/** What a loop is charged for each item. */
export function itemCost(loop: Expr): number {
  const body = loop.args.slice(1).flatMap((part) => [...descendants(part)]);
  return body.reduce((sum, expr) => sum + costInLoop(expr), 0);
}

/** What a call charges by itself, for each byte of the text or the items that it is used on. */
function callCostPerByte(expr: Expr): number {
  if (expr.kind !== 'call') return 0;
  if (expr.name === 'format') return MATCH_COST;
  if (expr.name !== 'matches') return 0;
  const pattern = expr.args[1]!;
  if (pattern.kind !== 'literal' || typeof pattern.value !== 'string') return MATCH_COST;
  return Math.ceil(compileRegex(pattern.value).programSize() / STEPS_PER_UNIT);
}

/** An item of a list takes at least a digit and a comma, but `split` makes one of each byte. */
function itemsPerByte(range: Expr): number {
  return contains(range, (each) => each.kind === 'call' && each.name === 'split') ? 1 : 1 / 2;
}

/** The units for each byte of a record that let every operation pass over all of it once. */
export function costPerByte(expr: Expr, forEachItem = false): number {
  const sum = (parts: readonly Expr[], inLoop: boolean): number =>
    parts.reduce((total, part) => total + costPerByte(part, inLoop), 0);
  if (!isLoop(expr)) {
    const weighed = expr.args.filter((_, index) => weigherOf(expr, index)).length;
    return sum(expr.args, forEachItem) + weighed + callCostPerByte(expr);
  }
  const [range, ...body] = expr.args as [Expr, ...Expr[]];
  const ofRange = costPerByte(range, forEachItem);
  if (range.kind === 'list' || range.kind === 'map') {
    // The body runs a known number of times, so this is linear too.
    return ofRange + range.args.length * (itemCost(expr) / 2 + sum(body, forEachItem));
  }
  // A loop over the same list for each item of another is quadratic, and earns nothing.
  if (forEachItem && !contains(range, ({ kind }) => kind === 'name')) return 0;
  return ofRange + itemCost(expr) * itemsPerByte(range) + sum(body, true);
}

/** Whether the result is a new list or string, which may be larger than any in the record. */
export function builds(expr: Expr): boolean {
  return isOperator(expr, '+') && /^(string|bytes|list|dyn)/.test(expr.type);
}
