/**
 * Narrows fields to sets of values, signs and formats. Each such claim risks failing good records
 * that the sample did not show, and all of them together must stay within a budget.
 */
import { STRING_FORMATS } from '@kafka-gatekeeper/serde';
import type { ImportedField } from '../import/fields.ts';
import { formatCount } from '../text.ts';
import type { Column } from './columns.ts';
import { chanceOfUnseen, fewOf, shareText, tally } from './evidence.ts';
import { textOf } from './types.ts';

/** The share of unseen good records that the claims may be expected to fail. */
const BUDGET = 0.02;
const MAX_RISK = BUDGET / 2;
const MAX_SET_SIZE = 12;
/** A value is odd if every usual one is this many times as common. */
const ODD_FACTOR = 20;
/** More strays than this are a long tail, which the sample has not seen the end of. */
const MAX_STRAYS = 3;
/** How often values must occur on average, for their number to be worth a remark. */
const MIN_REPEATS = 5;
const FORMATS = ['uuid', 'email', 'ip', 'url'] as const;
/** Words, and few digits: no address, token or number of an account. */
const WORDS = /^(?!.*\d{4})(?!(.*\d\D){3})\p{L}[\p{L}\d _.:/-]{0,47}$/u;

interface Claim {
  readonly column: Column;
  readonly adds: Partial<ImportedField>;
  readonly remark: string;
  /** The estimated chance that it fails a good value. */
  readonly risk: number;
}

function valuesOf({ cells }: Column): string[] {
  return cells.map(({ value }) => textOf(value));
}

function oneOf(values: Iterable<string>, { field }: Column): Partial<ImportedField> {
  const sorted = [...values].toSorted((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  const literals = field.type === 'int' ? sorted : sorted.map((value) => JSON.stringify(value));
  return { rule: `it in [${literals.join(', ')}]` };
}

/** Leaves out a few stray values, if a wide gap parts them from at least two usual ones. */
function withoutOdd(values: string[]): string[] {
  const counts = tally(values);
  const strayLimit = Math.ceil(fewOf(values.length) / 4);
  const usual = [...counts.values()].filter((count) => count > strayLimit);
  const strays = [...counts.values()].filter((count) => count <= strayLimit);
  const kept = values.filter((value) => counts.get(value)! > strayLimit);
  if (usual.length < 2 || strays.length > MAX_STRAYS) return values;
  const rarestUsual = usual.reduce((a, b) => Math.min(a, b));
  return strays.every((count) => count * ODD_FACTOR <= rarestUsual) ? kept : values;
}

function setClaim(column: Column, kept: string[]): Claim {
  const distinct = new Set(kept);
  const odd = column.cells.length - kept.length;
  const total = column.cells.length;
  const remark =
    odd > 0
      ? `another value in ${shareText(odd, total)}`
      : `no other value in ${formatCount(total)}`;
  const risk = Math.max(chanceOfUnseen(kept), odd / total);
  return { column, adds: oneOf(distinct, column), remark, risk };
}

/** Returns undefined unless the field holds ISO currency codes. */
function currenciesOf(column: Column): string[] | undefined {
  if (!column.name.isCurrency || column.field.type !== 'string') return undefined;
  const values = valuesOf(column);
  const codes = values.filter(STRING_FORMATS.currency.test);
  return values.length - codes.length <= fewOf(values.length) ? codes : undefined;
}

function mayBeListed(value: string, { field }: Column): boolean {
  return field.type === 'int' ? /^\d{1,3}$/.test(value) : WORDS.test(value);
}

function claimSet(column: Column): Claim | undefined {
  const { field, name, cells } = column;
  if (field.type !== 'string' && field.type !== 'int') return undefined;
  // The symbols of an enum come from the schema, so they are neither private nor a guess.
  if (cells.every(({ shape }) => shape?.symbols)) {
    const shapes = new Set(cells.map(({ shape }) => shape!));
    const symbols = new Set([...shapes].flatMap((shape) => shape.symbols!));
    const isShort = [...symbols].join().length < 500;
    const remark = "the schema's enum";
    return isShort ? { column, adds: oneOf(symbols, column), remark, risk: 0 } : undefined;
  }
  // No spelling tells a constant from a person's name or a password, so the field's name must.
  if (!name.isCategory || name.isInSecret) return undefined;
  const kept = withoutOdd(valuesOf(column));
  const counts = tally(kept);
  // One value may only mean that the sample came from one producer.
  const repeated = [...counts.values()].filter((count) => count > 1);
  if (repeated.length < 2 || counts.size > MAX_SET_SIZE) return undefined;
  const isListable = [...counts.keys()].every((value) => mayBeListed(value, column));
  return isListable ? setClaim(column, kept) : undefined;
}

function isNumber({ field }: Column): boolean {
  return field.type === 'int' || field.type === 'double' || field.type === 'decimal';
}

function negativeRecords({ cells }: Column): number[] {
  return cells.filter(({ value }) => Number(textOf(value)) < 0).map(({ record }) => record);
}

/** Whether negative money is too common, or too consistent within a record, to be a fault. */
function hasCredits(columns: readonly Column[]): boolean {
  const money = columns.filter((column) => isNumber(column) && column.name.isMoney);
  const amounts = money.filter(({ name }) => !name.isSigned);
  const negatives = amounts.map((column) => new Set(negativeRecords(column)));
  const isCommon = negatives.some(({ size }, index) => size > fewOf(amounts[index]!.cells.length));
  const fieldsByRecord = tally(negatives.flatMap((records) => [...records]));
  return isCommon || [...fieldsByRecord.values()].some((fields) => fields > 1);
}

function claimSign(column: Column, allowsCredits: boolean): Claim | undefined {
  const { name, cells } = column;
  if (!isNumber(column) || name.isIdentifier || name.isSigned) return undefined;
  // A credit or a correction may turn any amount or quantity negative.
  if (allowsCredits && (name.isMoney || name.isQuantity)) return undefined;
  const negatives = negativeRecords(column).length;
  if (negatives > Math.ceil(fewOf(cells.length) / 2)) return undefined;
  const remark = negatives ? `negative in ${shareText(negatives, cells.length)}` : 'never negative';
  return { column, adds: { rule: 'it >= 0' }, remark, risk: (negatives + 1) / cells.length };
}

function claimFormat(column: Column): Claim | undefined {
  if (column.field.type !== 'string') return undefined;
  // A value that repeats is no new evidence of its format.
  const distinct = [...new Set(valuesOf(column))];
  for (const format of FORMATS) {
    const others = distinct.length - distinct.filter(STRING_FORMATS[format].test).length;
    if (others > fewOf(distinct.length)) continue;
    const remark = `${shareText(distinct.length - others, distinct.length)} different values fit`;
    return { column, adds: { formats: [format] }, remark, risk: (others + 1) / distinct.length };
  }
  return undefined;
}

function claimCurrencies(column: Column): Claim | undefined {
  const codes = currenciesOf(column);
  return codes && new Set(codes).size <= MAX_SET_SIZE ? setClaim(column, codes) : undefined;
}

/** A currency must still be a real one. Of another field, the rule's author learns that a set may fit. */
function settleWithoutSet(column: Column): void {
  const { field, name, remarks } = column;
  if (field.type !== 'string' || field.formats || name.ownerRank !== undefined) return;
  const values = valuesOf(column);
  const { size } = new Set(values);
  if (currenciesOf(column)) field.formats = ['currency'];
  else if (name.isCurrency) {
    const others = values.filter((value) => !STRING_FORMATS.currency.test(value));
    remarks.push(`not an ISO 4217 code in ${shareText(others.length, values.length)}`);
  } else if (size > 1 && size <= MAX_SET_SIZE && size * MIN_REPEATS <= values.length)
    remarks.push(`only ${size} values seen`);
}

export function addClaims(columns: readonly Column[]): void {
  const allowsCredits = hasCredits(columns);
  const signs = (column: Column): Claim | undefined => claimSign(column, allowsCredits);
  let left = BUDGET;
  // The most useful kinds go first, and of each kind the safest claims.
  for (const claimOf of [claimCurrencies, claimSet, signs, claimFormat]) {
    const open = columns.filter(({ field }) => field.rule === undefined);
    const claims = open.flatMap((column) => claimOf(column) ?? []);
    for (const { column, adds, remark, risk } of claims.toSorted((a, b) => a.risk - b.risk)) {
      if (risk > Math.min(left, MAX_RISK)) break;
      left -= risk;
      Object.assign(column.field, adds);
      column.remarks.push(remark);
    }
  }
  for (const column of columns) if (column.field.rule === undefined) settleWithoutSet(column);
}
