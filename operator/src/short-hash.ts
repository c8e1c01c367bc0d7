import { hash } from 'node:crypto';

/** The first 16 hexadecimal digits of the SHA-256 hash of a value's JSON. */
export function shortHash(value: unknown): string {
  return hash('sha256', JSON.stringify(value)).slice(0, 16);
}
