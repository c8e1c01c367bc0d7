import { Counter, type Registry } from 'prom-client';
import type { Logger } from './log.ts';

const KINDS = ['snapshot', 'finding', 'journal', 'summary', 'day'] as const;
const LOG_EVERY_MS = 30_000;

export type StoredKind = (typeof KINDS)[number];

/** Counts and logs what the auditor has to leave out of its own topics, so that nothing goes in silence. */
export class Unreadable {
  readonly #counter: Counter;
  readonly #log: Logger;
  readonly #loggedAt = new Map<StoredKind, number>();

  constructor(registry: Registry, log: Logger) {
    this.#log = log;
    this.#counter = new Counter({
      name: 'kafka_gatekeeper_audit_unreadable_records_total',
      help: "Records of the auditor's own topics that this replica could not read.",
      labelNames: ['kind'],
      registers: [registry],
    });
    for (const kind of KINDS) this.#counter.inc({ kind }, 0);
  }

  add(kind: StoredKind, place: { topic: string; offset?: number }, cause: string): void {
    this.#counter.inc({ kind });
    if (Date.now() - (this.#loggedAt.get(kind) ?? 0) < LOG_EVERY_MS) return;
    this.#loggedAt.set(kind, Date.now());
    this.#log.error({ kind, ...place, cause }, 'left out a stored record that cannot be read');
  }
}
