/** One rule, and records that keep or break it, for tests that are about something else. */
import { gatekeeperRule } from '../src/index.ts';

export function costRule(name: string, topics: string[], spec: object = {}): object {
  return gatekeeperRule(name, {
    topics,
    owner: { key: 'team' },
    fields: [
      { name: 'team', type: 'string' },
      { name: 'cost', type: 'double', rule: 'cost >= 0' },
    ],
    ...spec,
  });
}

// Some clients send a batch uncompressed unless compression makes it smaller.
const NOTE = 'Zürich → 東京 '.repeat(10);

export function good(id: number | string): string {
  return JSON.stringify({ id, team: 'search', cost: 1.5, note: NOTE });
}

export function bad(id: number | string): string {
  return JSON.stringify({ id, team: 'payments', cost: -1.5, note: NOTE });
}

export function isBad(value: string | null): boolean {
  return (JSON.parse(value ?? '') as { cost: number }).cost < 0;
}

/** `count` values with ids from 0, of which every tenth is bad. */
export function mixed(count: number): string[] {
  return Array.from({ length: count }, (_, id) => (id % 10 === 9 ? bad(id) : good(id)));
}
