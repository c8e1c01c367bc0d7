/** Implements `format` of CEL's string extension, as in `"%d of %s".format([1, "a"])`. */
import { UnsignedInt } from '@marcbachmann/cel-js/evaluator';
import { charge } from '../budget.ts';
import { Failure } from '../failure.ts';
import { Duration, Timestamp } from '../time.ts';

const RADIX: Record<string, number> = { d: 10, b: 2, o: 8, x: 16, X: 16 };
const CLAUSE_COST = 10;
const FIXED_COST = 1000;

function asText(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(asText).join(', ')}]`;
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  if (value instanceof Timestamp || value instanceof Duration || value instanceof UnsignedInt) {
    return value.toString();
  }
  if (typeof value !== 'object' || value === null) return String(value);
  if (!(value instanceof Map) && value.constructor !== Object) {
    return (value as { name: string }).name;
  }
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  entries.sort(([a], [b]) => (a < b ? -1 : 1));
  return `{${entries.map(([key, entry]) => `${key}: ${asText(entry)}`).join(', ')}}`;
}

function asDecimal(value: number, verb: string, digits: number): string {
  if (!Number.isFinite(value) || verb === 'd') return String(value);
  if (verb === 'e') return value.toExponential(digits).replace(/e([+-])(\d)$/, 'e$10$2');
  charge(FIXED_COST);
  return value.toLocaleString('en', {
    useGrouping: false,
    roundingMode: 'halfEven',
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
}

function clause(verb: string, digits: number, value: unknown): string {
  if (verb === 's') return asText(value);
  if (value instanceof UnsignedInt) value = value.value;
  if (verb === 'b' && typeof value === 'boolean') value = BigInt(value);
  if (typeof value === 'bigint' && verb in RADIX) return value.toString(RADIX[verb]);
  if ('dfe'.includes(verb) && (typeof value === 'number' || typeof value === 'bigint')) {
    return asDecimal(Number(value), verb, digits);
  }
  if ('xX'.includes(verb) && (typeof value === 'string' || value instanceof Uint8Array)) {
    return Buffer.from(value).toString('hex');
  }
  throw new Failure('a format clause is unknown, or does not fit its argument');
}

export function format(template: string, values: unknown[]): string {
  let next = 0;
  return template.replace(
    /%(?:\.(\d{1,2}))?(.?)/gs,
    (whole, digits: string | undefined, verb: string) => {
      charge(CLAUSE_COST);
      if (whole === '%%') return '%';
      if (verb === '' || next >= values.length) throw new Failure('a format clause is incomplete');
      const text = clause(verb, Number(digits ?? 6), values[next++]);
      return verb === 'X' ? text.toUpperCase() : text;
    },
  );
}
