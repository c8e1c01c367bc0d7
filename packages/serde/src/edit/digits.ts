/** Keeps a number's digits, which a double, an editor or a spreadsheet would lose. */
import { Decimal } from 'decimal.js';
import { ExactNumber } from '../binary/datum.ts';
import { EditError, type Json } from './exact-json.ts';

const SPREADSHEET_DIGITS = 15;

function numbersIn(value: Json | undefined): string[] {
  if (value instanceof ExactNumber) return [value.text];
  return value instanceof Map || Array.isArray(value) ? [...value.values()].flatMap(numbersIn) : [];
}

const valueOf = (number: Decimal.Value): string => new Decimal(number).toString();

/** What a double or a spreadsheet makes of a number. */
function roundings(text: string): string[] {
  const cut = [Decimal.ROUND_HALF_UP, Decimal.ROUND_DOWN].map((mode) =>
    new Decimal(text).toSignificantDigits(SPREADSHEET_DIGITS, mode),
  );
  return [Number(text), ...cut].map(valueOf);
}

/** Whether a number is gone, and a rounding of it has appeared. It may have moved meanwhile. */
export function hasLostDigits(before: Json, after: Json): boolean {
  const old = new Set(numbersIn(before).map(valueOf));
  const now = new Set(numbersIn(after).map(valueOf));
  const added = now.difference(old);
  const gone = [...old.difference(now)];
  return gone.flatMap(roundings).some((rounded) => added.has(rounded));
}

/** Spells a double with the digits of the number in `sources` that it was read from, if there is one. */
export function spellingFrom(sources: (Json | undefined)[]): (value: number) => string {
  const unsigned = sources.flatMap(numbersIn).map((text) => text.replace(/^-/, ''));
  const byDouble = Map.groupBy(unsigned, Number);
  return (value) => {
    const texts = byDouble.get(Math.abs(value)) ?? [String(Math.abs(value))];
    if (new Set(texts.map(valueOf)).size > 1)
      throw new EditError('it reads long numbers that a double cannot tell apart');
    return (value < 0 ? '-' : '') + texts[0]!;
  };
}

/** Writes a new number as the old one was written: in a string, or with as many decimals. */
export function spelledLike(old: Json | undefined, value: Json): Json {
  const oldText = old instanceof ExactNumber ? old.text : old;
  if (!(value instanceof ExactNumber) || typeof oldText !== 'string') return value;
  const plain = /^-?\d+(?:\.(\d+))?$/.exec(oldText);
  if (plain === null) return value;
  const number = new Decimal(value.text);
  const text = number.toFixed(Math.max(plain[1]?.length ?? 0, number.decimalPlaces()));
  return typeof old === 'string' ? text : new ExactNumber(text);
}
