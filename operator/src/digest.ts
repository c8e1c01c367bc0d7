import { hash } from 'node:crypto';

/** A short name for a JSON value. */
export function digest(value: unknown): string {
  return hash('sha256', JSON.stringify(value)).slice(0, 16);
}
