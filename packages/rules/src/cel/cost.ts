/**
 * Works out the cost of an expression's parts when the rule is loaded, before any record is seen.
 */
import { contains, descendants, isOperator } from './expr.ts';
import type { Expr } from './expr.ts';
import { compileRegex, STEPS_PER_UNIT } from './regex.ts';

/**
 * What a call costs inside a loop, where one operator costs 1. Large operands are charged extra.
 */
const CALL_COST = 5;
const DECIMAL_COST = 10;
const MATCH_COST = 50;

/** What it costs to look at one field of one list item. */
export const ITEM_FIELD_COST = 3;
/** What it costs to keep one field of one list item for the expressions that read it. */
export const ITEM_MEMBER_COST = 8;

/** Operations whose work does not grow with their operands. */
const CONSTANT_TIME = new Set(['&&', '||', '!', '?:', '[]', 'dyn', 'type']);

/** The internal functions that pass over a whole list or string. */
const READS_OPERAND = /^(sum_|isUnique|distinctItems|toDecimals|toDoubles|readDecimal)/;

function isLiteralValue(expr: Expr): boolean {
  return !contains(expr, ({ kind }) => kind !== 'literal' && kind !== 'list' && kind !== 'map');
}

/**
 * Names the CEL function that charges the budget for the operand at `index`. Returns undefined if
 * the operand's size does not affect the work, or is fixed by the expression's text.
 */
export function chargeFunctionFor(parent: Expr, index: number): string | undefined {
  const arg = parent.args[index]!;
  if (parent.kind === 'internal' && READS_OPERAND.test(parent.name)) return '_chargePass';
  if (parent.kind !== 'operator' && parent.kind !== 'call') return undefined;
  const name = parent.kind === 'call' ? parent.name : parent.operator;
  if (CONSTANT_TIME.has(name) || isLiteralValue(arg)) return undefined;
  if (!/^(string|bytes|list|map|dyn)/.test(arg.type)) return undefined;
  if (name === 'size') return /^(list|map)/.test(arg.type) ? undefined : '_chargeIfText';
  if (name === 'in' && index === 1) return arg.type.startsWith('map') ? undefined : '_chargeIfList';
  return '_chargePass';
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

/** The units that an expression is charged each time that it runs for an item of a list. */
export function repeatCost(expr: Expr): number {
  return descendants(expr).reduce((sum, part) => sum + costInLoop(part), 0);
}

/** The units that a loop is charged for each item: the cost of all the operations in its body. */
export function itemCost(loop: Expr): number {
  return loop.args.slice(1).reduce((sum, part) => sum + repeatCost(part), 0);
}

/** The units that `matches` or `format` may charge for each byte of its text. Otherwise 0. */
function callCostPerByte(expr: Expr): number {
  if (expr.kind !== 'call') return 0;
  if (expr.name === 'format') return MATCH_COST;
  if (expr.name !== 'matches') return 0;
  const pattern = expr.args[1]!;
  if (pattern.kind !== 'literal' || typeof pattern.value !== 'string') return MATCH_COST;
  return Math.ceil(compileRegex(pattern.value).programSize() / STEPS_PER_UNIT);
}

/**
 * The most items that a loop can have for each byte of the record. An item of a JSON list takes at
 * least two bytes, but `split` can make an item of every byte.
 */
function itemsPerByte(range: Expr): number {
  return contains(range, (each) => each.kind === 'call' && each.name === 'split') ? 1 : 1 / 2;
}

/**
 * The units that each byte of a record adds to the budget: enough for each operation to read the
 * record once. `forEachItem` is true inside a loop over the record's data.
 */
export function costPerByte(expr: Expr, forEachItem = false): number {
  const sum = (parts: readonly Expr[], inLoop: boolean): number =>
    parts.reduce((total, part) => total + costPerByte(part, inLoop), 0);
  if (!isLoop(expr)) {
    const chargedOperands = expr.args.filter((_, index) => chargeFunctionFor(expr, index)).length;
    return sum(expr.args, forEachItem) + chargedOperands + callCostPerByte(expr);
  }
  const [range, ...body] = expr.args as [Expr, ...Expr[]];
  const ofRange = costPerByte(range, forEachItem);
  if (range.kind === 'list' || range.kind === 'map') {
    // A loop over a list or map literal runs a fixed number of times, so its work stays linear in
    // the record's size.
    return ofRange + range.args.length * (itemCost(expr) / 2 + sum(body, forEachItem));
  }
  // An inner loop that walks the same collection for every outer item does quadratic work. That
  // work is still charged when it runs, but the budget is not raised to allow for it.
  if (forEachItem && !contains(range, ({ kind }) => kind === 'name')) return 0;
  return ofRange + itemCost(expr) * itemsPerByte(range) + sum(body, true);
}

/** Whether the expression is a `+` that may build a list, string or bytes, and so use memory. */
export function buildsValue(expr: Expr): boolean {
  return isOperator(expr, '+') && /^(string|bytes|list|dyn)/.test(expr.type);
}
