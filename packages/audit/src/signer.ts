import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { FORMAT_VERSION } from './format.ts';
import type { Fact, Report } from './schema.ts';

export interface Origin {
  host?: string;
  facility?: string;
  incarnation?: string;
  now?: () => number;
}

/** Numbers one incarnation's reports, so that the auditor notices a repeated or missing one. */
export class Signer {
  readonly incarnation: string;
  readonly #host: string;
  readonly #facility: string;
  readonly #now: () => number;
  readonly #sequences: number[] = [];

  constructor({ host = hostname(), facility = '', incarnation, now = Date.now }: Origin = {}) {
    this.incarnation = incarnation ?? randomUUID();
    this.#host = host;
    this.#facility = facility;
    this.#now = now;
  }

  /** Reports must reach their partition in the order in which they were signed. */
  sign(fact: Fact, reportPartition: number): Report {
    const sequence = this.#sequences[reportPartition] ?? 0;
    this.#sequences[reportPartition] = sequence + 1;
    return {
      version: FORMAT_VERSION,
      guid: `${this.incarnation}:${reportPartition}:${sequence}`,
      host: this.#host,
      facility: this.#facility,
      incarnation: this.incarnation,
      sequence,
      ...fact,
      time: fact.time ?? this.#now(),
    };
  }
}
