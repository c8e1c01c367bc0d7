import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { FORMAT_VERSION, reportKey, reportPartition } from './format.ts';
import type { Fact, Report } from './schema.ts';

export interface ReporterIdentity {
  host?: string;
  facility?: string;
  incarnation?: string;
  now?: () => number;
}

/**
 * Gives each fact its envelope and sequence number, so that the auditor notices a repeated or
 * missing report. `incarnation` is the id of this reporter, and is new at each restart.
 */
export class ReportSequencer {
  readonly incarnation: string;
  readonly #host: string;
  readonly #facility: string;
  readonly #now: () => number;
  #sequences: number[] = [];
  #firstSequence = 0;

  constructor({
    host = hostname(),
    facility = '',
    incarnation,
    now = Date.now,
  }: ReporterIdentity = {}) {
    this.incarnation = incarnation ?? randomUUID();
    this.#host = host;
    this.#facility = facility;
    this.#now = now;
  }

  /**
   * Turns facts into reports, and groups them by report partition. A fact that names no topic, such
   * as a flush, goes to every report partition.
   */
  route(facts: readonly Fact[], partitions: number): Report[][] {
    const routed = Array.from({ length: partitions }, (): Report[] => []);
    for (const fact of facts) {
      const key = keyOf(fact);
      const targets = key === null ? routed.keys() : [reportPartition(key, partitions)];
      for (const target of targets) routed[target]!.push(this.stamp(fact, target));
    }
    return routed;
  }

  /** Skips a sequence number in every report partition, which tells the auditor of lost reports. */
  skip(): void {
    this.#firstSequence = this.#sequences.reduce((a, b) => Math.max(a, b), this.#firstSequence) + 1;
    this.#sequences = [];
  }

  /**
   * Turns a fact into a report with the partition's next sequence number. Reports must reach their
   * partition in the order in which they were stamped.
   */
  stamp(fact: Fact, reportPartitionIndex: number): Report {
    const sequence = this.#sequences[reportPartitionIndex] ?? this.#firstSequence;
    this.#sequences[reportPartitionIndex] = sequence + 1;
    return {
      version:
        fact.kind === 'traffic' || fact.kind === 'mark' || 'tick' in fact ? FORMAT_VERSION : 1,
      guid: `${this.incarnation}:${reportPartitionIndex}:${sequence}`,
      host: this.#host,
      facility: this.#facility,
      incarnation: this.incarnation,
      sequence,
      ...fact,
      time: fact.time ?? this.#now(),
    };
  }
}

function keyOf(fact: Fact): string | null {
  return 'topic' in fact ? reportKey(fact.topic, fact.partition) : null;
}

export function encodeReport(report: Report): { key: Buffer | null; value: Buffer } {
  const key = keyOf(report);
  return {
    key: key === null ? null : Buffer.from(key),
    value: Buffer.from(JSON.stringify(report)),
  };
}
