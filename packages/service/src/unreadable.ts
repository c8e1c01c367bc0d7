import { Counter, type Registry } from 'prom-client';
import type { Logger } from './log.ts';
import { ThrottledLog } from './throttled-log.ts';

const KINDS = ['snapshot', 'finding', 'journal', 'summary', 'day'] as const;

export type StoredKind = (typeof KINDS)[number];

/** Counts and logs the records of the product's own topics that cannot be read and are skipped. */
export class Unreadable {
  readonly #counter: Counter;
  readonly #log: ThrottledLog;

  constructor(registry: Registry, log: Logger) {
    this.#log = new ThrottledLog(log);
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
    const message = 'left out a stored record that cannot be read';
    this.#log.write('error', { kind, ...place, cause }, message, kind);
  }
}
