/** The real billing rows, their rules and their expected verdicts, if ../shared/data is there. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sharedData } from '../src/index.ts';

export const focus = sharedData('focus');
export const read = (name: string): string => readFileSync(join(focus!, name), 'utf8');
export const lines = (name: string): string[] => read(name).trimEnd().split('\n');

export function tally(keys: string[]): Record<string, number> {
  const groups = [...Map.groupBy(keys, (key) => key)];
  return Object.fromEntries(groups.map(([key, { length }]) => [key, length]));
}
