/** Sums and uniqueness over a list, in time linear in its size. */
import { hash } from 'node:crypto';
import { UnsignedInt } from '@marcbachmann/cel-js/evaluator';
import { FREE_LENGTH } from '../budget.ts';
import { Duration, Timestamp } from '../time.ts';
import { inRange, plain } from './numbers.ts';

function spelledOut(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (value instanceof UnsignedInt) return String(value.value);
  if (Number.isInteger(value)) return String(BigInt(value as number));
  if (value instanceof Timestamp) return `time ${value.nanos}`;
  if (value instanceof Duration) return `duration ${value.nanos}`;
  if (value instanceof Uint8Array) return `bytes ${Buffer.from(value).toString('hex')}`;
  if (Array.isArray(value)) return `[${value.map(identityOf).join()}]`;
  if (!(value instanceof Map)) return String(value);
  const entries = [...value].map(([key, entry]) => `${identityOf(key)}:${identityOf(entry)}`);
  return `{${entries.sort().join()}}`;
}

/** Text that two values share only if they are equal. So 1 and 1.0 share it, but 1 and "1" do not. */
export function identityOf(value: unknown): string {
  const text = spelledOut(value);
  // Each level of a nested value would copy a long text again. And V8 hashes a very long string by
  // its length alone, which would make a set of them a slow list.
  return text.length > FREE_LENGTH ? `#${hash('sha256', text)}` : text;
}

function distinct(values: unknown[]): unknown[] {
  const seen = new Set<string>();
  return values.filter((value) => {
    const known = seen.size;
    return seen.add(identityOf(value)).size > known;
  });
}

/** A sum of ints is an int. With any double among them, it is a double. */
function sum(values: unknown[]): bigint | number {
  const numbers = values.map(plain);
  if (numbers.every((number) => typeof number === 'bigint')) {
    return inRange(numbers.reduce((total, number) => total + number, 0n));
  }
  return numbers.reduce<number>((total, number) => total + Number(number), 0);
}

/** Rules cannot call these: operations.ts inserts the calls. */
export const LIST_FUNCTIONS = {
  '_isUnique(list): bool': (values: unknown[]): boolean =>
    distinct(values).length === values.length,
  '_distinctItems(list<T>): list<T>': distinct,
  '_sum_int(list): int': sum,
  '_sum_double(list): double': (values: unknown[]): number => Number(sum(values)),
  '_sum_dyn(list): dyn': sum,
};
