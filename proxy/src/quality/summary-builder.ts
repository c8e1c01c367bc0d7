/**
 * Adds up the counts of batches for the next summary. A summary must fit in one Kafka record, so
 * its names are limited by their size as JSON, and counts past a limit go to `_other`.
 */
import {
  ExemptCounts,
  failureKey,
  OTHER_EXEMPT,
  type ExemptCount,
  OTHER_LABEL,
  OwnerCounts,
  type CheckName,
  type FailureCount,
  type FailureName,
} from '@kafka-gatekeeper/rules';
import { copyOfLabel, ownerLabel } from '@kafka-gatekeeper/service';
import type { QualitySample, QualitySummary } from '@kafka-gatekeeper/stored';
import type { ProduceOutcome } from '../extension.ts';
import { isLegalTopicName } from '../metrics/labels.ts';
import type { TopicCounts } from '../metrics/recent-counts.ts';
import type { BatchResult } from '../produce/batch-result.ts';
import { ClientCounts } from './client-counts.ts';
import { sampleOf } from './sample.ts';

/** Once a summary's names take this many bytes, new owners count as `_other`. */
const OWNER_BYTES = 400_000;
/** Once a summary's names take this many bytes, new topics and checks count as `_other`. */
const NAME_BYTES = 500_000;
const SKIP_BYTES = 50_000;
const EXEMPT_BYTES = 50_000;
const SAMPLE_BYTES = 300_000;
const SAMPLES_PER_CHECK = 5;
/**
 * A few bytes of Avro can stand for a mebibyte of JSON, which takes long to write. Once the samples'
 * JSON has outgrown their records by this much, further samples have no contents.
 */
const EXPANSION_BYTES = 4 << 20;
/** The allowance for the keys and numbers of one entry, beside its names. */
const BYTES_PER_ENTRY = 64;

type SummaryRow = QualitySummary['counts'][number];
type SkipRow = NonNullable<QualitySummary['skipped']>[number];

/** The counts of one owner on one topic. */
interface Row {
  readonly topic: string;
  readonly owner: string;
  readonly counts: OwnerCounts;
  /** How many bytes the row adds to the summary's size, which are freed if the row is evicted. */
  bytes: number;
}

function entryBytes(...names: string[]): number {
  return Buffer.byteLength(JSON.stringify(names)) + BYTES_PER_ENTRY;
}

function toSummaryRow({ topic, owner, counts }: Row): SummaryRow {
  const { valid, invalid, checks, assignedElsewhere } = counts;
  const row: SummaryRow = { topic, owner, valid, invalid, checks: [...checks.values()] };
  if (counts.isSecondaryOwner) {
    row.secondary = { valid: counts.secondaryValid, invalid: counts.secondaryInvalid };
  }
  if (assignedElsewhere.size > 0) {
    row.assignedElsewhere = [...assignedElsewhere].map(([rule, records]) => ({ rule, records }));
  }
  return row;
}

export class SummaryBuilder {
  /** The rows by topic, and then by owner. */
  readonly #topics = new Map<string, Map<string, Row>>();
  readonly #uninspected = new Map<string, number>();
  /** The rows that have no violation. They may be merged into `_other` to make room. */
  readonly #evictable = new Set<Row>();
  readonly #skipped = new Map<string, SkipRow>();
  /** The exempt violations by topic. */
  readonly #exempt = new Map<string, ExemptCounts>();
  readonly #clients = new ClientCounts();
  readonly #samples: QualitySample[] = [];
  /** For each failing check of each owner, how many records were considered as samples. */
  readonly #sampleCandidates = new Map<FailureCount, number>();
  #nameBytes = 0;
  #skipBytes = 0;
  #exemptBytes = 0;
  #sampleBytes = 0;
  #expansionBytes = 0;

  get empty(): boolean {
    return this.#nameBytes === 0;
  }

  addCounts({ topic: name, counts: { owners, skipped, exempt } }: TopicCounts): void {
    const topic = this.#topicLabel(name);
    // Violations come first, so that an owner which gains a row has its records in that row.
    for (const [owner, { checks }] of owners) {
      for (const [key, failures] of checks) {
        this.#failureCount(topic, owner, failures, key).count += failures.count;
      }
    }
    for (const [owner, counts] of owners) this.#addRecords(this.#row(topic, owner), counts);
    for (const [check, count] of skipped) this.#skipRow(topic, check).count += count;
    for (const each of exempt?.values() ?? []) this.#addExempt(topic, each);
  }

  /** Adds what a batch shows beside its counts: that it could not be checked, its client, and samples. */
  addDetails(batch: BatchResult, outcome: ProduceOutcome, clientId: string | null): void {
    if (batch.uninspected === undefined && batch.bad.length === 0) return;
    const topic = this.#topicLabel(batch.topic);
    if (batch.uninspected) this.#uninspected.set(topic, (this.#uninspected.get(topic) ?? 0) + 1);
    this.#clients.add(topic, clientId, batch.counts);
    this.#takeSamples(topic, batch, outcome, clientId);
  }

  contents(): Pick<
    QualitySummary,
    'counts' | 'uninspected' | 'skipped' | 'exempt' | 'clients' | 'samples'
  > {
    const exempt = [...this.#exempt].flatMap(([topic, counts]) =>
      [...counts.values()].map(({ owner, rule, check, reason, count }) => {
        return { topic, owner, rule, check, reason, count };
      }),
    );
    const rows = [...this.#topics.values()].flatMap((owners) => [...owners.values()]);
    return {
      counts: rows.map(toSummaryRow),
      uninspected: [...this.#uninspected].map(([topic, batches]) => ({ topic, batches })),
      skipped: [...this.#skipped.values()],
      exempt: exempt.length > 0 ? exempt : undefined,
      clients: this.#clients.rows(),
      samples: this.#samples,
    };
  }

  #takeSamples(
    topic: string,
    batch: BatchResult,
    outcome: ProduceOutcome,
    clientId: string | null,
  ): void {
    for (const bad of batch.bad) {
      if (this.#sampleBytes >= SAMPLE_BYTES) return;
      let fewestEarlier = Infinity;
      for (const violation of bad.verdict.violations) {
        const failures = this.#failureCount(topic, violation.owner, violation);
        const earlier = this.#sampleCandidates.get(failures) ?? 0;
        if (earlier < SAMPLES_PER_CHECK) this.#sampleCandidates.set(failures, earlier + 1);
        fewestEarlier = Math.min(fewestEarlier, earlier);
      }
      if (fewestEarlier >= SAMPLES_PER_CHECK) continue;
      // Repeated failures get only a third of the room, so that they cannot hide a rare failure.
      if (fewestEarlier > 0 && this.#sampleBytes >= SAMPLE_BYTES / 3) continue;
      const copy = this.#expansionBytes < EXPANSION_BYTES ? bad.copy : undefined;
      const sample = sampleOf(batch, { ...bad, copy }, outcome, clientId);
      if (sample.contents) {
        this.#expansionBytes += Math.max(sample.contents.bytes - copy!.value!.length, 0);
      }
      const json = JSON.stringify(sample);
      this.#sampleBytes += Buffer.byteLength(json);
      // Parsing copies the strings. V8 would keep the whole of each sliced string in memory.
      this.#samples.push(JSON.parse(json) as QualitySample);
    }
  }

  #addRecords(row: Row, counts: OwnerCounts): void {
    if (counts.isSecondaryOwner && !row.counts.isSecondaryOwner)
      this.#addBytes(row, BYTES_PER_ENTRY);
    row.counts.addRecordsOf(counts);
    for (const [rule, records] of counts.assignedElsewhere) {
      if (!row.counts.assignedElsewhere.has(rule)) {
        // Without this entry, the rule's checks are rated against all of the owner's records.
        if (this.#nameBytes >= OWNER_BYTES) continue;
        this.#addBytes(row, entryBytes(rule));
      }
      row.counts.addAssignedElsewhere(rule, records);
    }
  }

  #topicLabel(name: string): string {
    if (this.#topics.has(name)) return name;
    const fits = this.#nameBytes < NAME_BYTES && isLegalTopicName(name);
    if (!fits && name !== OTHER_LABEL) return this.#topicLabel(OTHER_LABEL);
    this.#topics.set(name, new Map());
    this.#nameBytes += entryBytes(name);
    return name;
  }

  #findRow(topic: string, owner: string): Row | undefined {
    const owners = this.#topics.get(topic)!;
    return owners.get(owner) ?? owners.get(ownerLabel(owner));
  }

  /** Returns the owner's own row if it has or can get one, and otherwise the row of `_other`. */
  #row(topic: string, name: string): Row {
    const known = this.#findRow(topic, name);
    if (known) return known;
    if (this.#nameBytes >= OWNER_BYTES && name !== OTHER_LABEL)
      return this.#row(topic, OTHER_LABEL);
    const owner = copyOfLabel(ownerLabel(name));
    const row = { topic, owner, counts: new OwnerCounts(), bytes: 0 };
    this.#topics.get(topic)!.set(owner, row);
    if (owner !== OTHER_LABEL) this.#evictable.add(row);
    this.#addBytes(row, entryBytes(topic, owner));
    return row;
  }

  /**
   * Returns the row for an owner that has a violation. An alert links to its owner's page, so this
   * may evict other owners to make room.
   */
  #violatingRow(topic: string, owner: string): Row {
    if (!this.#findRow(topic, owner)) this.#makeRoom();
    const row = this.#row(topic, owner);
    this.#evictable.delete(row);
    return row;
  }

  #makeRoom(): void {
    for (const row of this.#evictable) {
      if (this.#nameBytes < OWNER_BYTES) return;
      this.#evictable.delete(row);
      this.#topics.get(row.topic)!.delete(row.owner);
      this.#nameBytes -= row.bytes;
      this.#addRecords(this.#row(row.topic, OTHER_LABEL), row.counts);
    }
  }

  /** Finds or creates the entry in which an owner's failures of one check are counted. */
  #failureCount(
    topic: string,
    owner: string,
    name: FailureName,
    key = failureKey(name),
  ): FailureCount {
    const known = this.#findRow(topic, owner)?.counts.checks.get(key);
    if (known) return known;
    const row = this.#violatingRow(topic, owner);
    const pooled = row.counts.checks.get(key);
    if (pooled) return pooled;
    const { rule, check, reason } = name;
    if (this.#nameBytes < NAME_BYTES) {
      this.#addBytes(row, entryBytes(rule, check, reason));
      return row.counts.addFailures(name, 0);
    }
    const overflow = this.#row(this.#topicLabel(OTHER_LABEL), OTHER_LABEL);
    return overflow.counts.addFailures({ rule: OTHER_LABEL, check: OTHER_LABEL, reason }, 0);
  }

  #skipRow(topic: string, { rule, check }: CheckName): SkipRow {
    const key = `${topic}\0${rule}\0${check}`;
    const known = this.#skipped.get(key);
    if (known) return known;
    const isOverflow = [topic, rule, check].every((name) => name === OTHER_LABEL);
    if (this.#skipBytes >= SKIP_BYTES && !isOverflow) {
      return this.#skipRow(OTHER_LABEL, { rule: OTHER_LABEL, check: OTHER_LABEL });
    }
    const row = { topic, rule, check, count: 0 };
    this.#skipped.set(key, row);
    this.#skipBytes += entryBytes(topic, rule, check);
    return row;
  }

  #addExempt(topic: string, failures: ExemptCount): void {
    const fits = this.#exemptBytes < EXEMPT_BYTES || this.#exempt.get(topic)?.has(failures);
    const label = fits ? topic : OTHER_LABEL;
    if (!this.#exempt.has(label)) this.#exempt.set(label, new ExemptCounts());
    const isNew = this.#exempt.get(label)!.add(fits ? failures : OTHER_EXEMPT, failures.count);
    const { owner, rule, check, reason } = failures;
    if (isNew) this.#exemptBytes += entryBytes(topic, owner, rule, check, reason);
  }

  #addBytes(row: Row, bytes: number): void {
    row.bytes += bytes;
    this.#nameBytes += bytes;
  }
}
