/**
 * Adds up the counts of batches under the labels that Prometheus gets. Clients choose the names of
 * topics and owners, so the number of labels is limited, and counts past a limit go to `_other`.
 */
import {
  ExemptCounts,
  OTHER_LABEL,
  OTHER_EXEMPT,
  OwnerCounts,
  type ExemptCount,
  type CheckName,
  type FailureCount,
} from '@kafka-gatekeeper/rules';
import { copyOfLabel, ownerLabel } from '@kafka-gatekeeper/service';
import { isLegalTopicName } from './labels.ts';
import type { TopicCounts } from './recent-counts.ts';

/** Takes the counts of owners that lost their label, so that a topic's total never drops. */
const EXPIRED_LABEL = '_expired';
const MAX_TOPICS = 5000;
const MAX_SERIES = 50_000;
/** The series of valid records, of invalid records, and of the time of the last violation. */
const SERIES_PER_OWNER = 3;
const SECONDARY_SERIES_PER_OWNER = 2;
/** The series of valid and of invalid records under a rule, and of the owner's `thresholdOnly`. */
const SERIES_PER_THRESHOLD = 3;
const MAX_SKIP_SERIES = 10_000;
const MAX_EXEMPT_SERIES = 10_000;
/**
 * An owner's label is not given to another owner for this long after a violation, because the alert
 * looks back as far.
 */
const PROTECTED_FOR_MS = 3_600_000;

export class OwnerMetrics extends OwnerCounts {
  /** Milliseconds since the epoch, or 0. */
  lastViolation = 0;
  /** The same for the rules with no alert threshold, whose first violation raises an alert. */
  lastAlerting = 0;
  lastSeen = 0;
  /** Whether a rule maps or exempts this owner. It then takes none of its topic's limited labels. */
  isListed = false;
  /** The owner's records under each rule that has an alert threshold. */
  byThresholdRule: Map<string, { valid: number; invalid: number }> | undefined;
}

export interface TopicMetrics {
  readonly owners: Map<string, OwnerMetrics>;
  /** The number of batches that could not be checked, by reason. */
  readonly uninspected: Map<string, number>;
  /** The number of records that could not be checked for want of their schema. */
  uncheckedRecords: number;
  readonly skipped: Map<string, CheckName & { count: number }>;
  readonly exempt: ExemptCounts;
  refusedBatches: number;
  withheld: number;
  /** The default owners of the topic's rules, which always get a label. */
  namedOwners: ReadonlySet<string>;
  listedOwners: readonly ReadonlySet<string>[];
  /** How many of `owners` are listed. */
  listedLabels: number;
  thresholdRules: readonly string[];
}

interface LabelledOwner {
  readonly topic: TopicMetrics;
  readonly name: string;
  readonly owner: OwnerMetrics;
}

/** The owners that can lose their label: all but `_other`, `_expired` and the rules' defaults. */
function* removableOwners(topics: Iterable<TopicMetrics>): Generator<LabelledOwner> {
  for (const topic of topics) {
    for (const [name, owner] of topic.owners) {
      const isPermanent =
        name === OTHER_LABEL || name === EXPIRED_LABEL || topic.namedOwners.has(name);
      if (!isPermanent) yield { topic, name, owner };
    }
  }
}

function isListed({ listedOwners }: TopicMetrics, name: string): boolean {
  return listedOwners.some((owners) => owners.has(name));
}

function isEvictable({ owner: { lastViolation } }: LabelledOwner, now: number): boolean {
  return lastViolation === 0 || now - lastViolation >= PROTECTED_FOR_MS;
}

/** The owners that have no recent violation. The one that has been idle longest comes last. */
function evictableOwners(topics: Iterable<TopicMetrics>, now: number): LabelledOwner[] {
  const evictable = [...removableOwners(topics)].filter((each) => isEvictable(each, now));
  return evictable.sort((a, b) => b.owner.lastSeen - a.owner.lastSeen);
}

export class RecordSeries {
  readonly topics = new Map<string, TopicMetrics>();
  readonly #maxOwners: number;
  #series = 0;
  #skipSeries = 0;
  #exemptSeries = 0;
  // Sorting the owners is slow, so each of these lists is made at most once in `count`.
  #evictableInTopic: LabelledOwner[] | undefined;
  #evictableAnywhere: LabelledOwner[] | undefined;

  constructor(maxOwners: number) {
    this.#maxOwners = maxOwners;
  }

  count(added: TopicCounts, now = Date.now()): void {
    const { owners, skipped, exempt } = added.counts;
    const topic = this.#topic(added.topic);
    topic.namedOwners = added.validator.namedOwners;
    topic.listedOwners = added.validator.listedOwners ?? [];
    topic.thresholdRules = added.validator.thresholdRules ?? [];
    topic.uncheckedRecords += added.counts.unchecked;
    // Violations come first, so that an owner which gains a label has its records under that label.
    const hasViolations = owners.values().some(({ checks }) => checks.size > 0);
    if (hasViolations) this.#countViolations(topic, owners, now);
    for (const [name, counts] of owners) {
      const owner = this.#owner(topic, name, now);
      this.#addRecords(owner, counts);
      for (const rule of topic.thresholdRules) this.#addUnderRule(topic, owner, rule, counts);
    }
    for (const each of exempt?.values() ?? []) this.#addExempt(topic, each);
    for (const [name, count] of skipped) this.#addSkips(topic, name, count);
  }

  countUninspected(topic: string, reason: string): void {
    const { uninspected } = this.#topic(topic);
    uninspected.set(reason, (uninspected.get(reason) ?? 0) + 1);
  }

  countRefused(topic: string): void {
    this.#topic(topic).refusedBatches++;
  }

  countWithheld(topic: string, records: number): void {
    this.#topic(topic).withheld += records;
  }

  expire(idleSince: number): void {
    for (const each of removableOwners(this.topics.values())) {
      if (each.owner.lastSeen < idleSince) this.#remove(each);
    }
  }

  #countViolations(
    topic: TopicMetrics,
    owners: ReadonlyMap<string, OwnerCounts>,
    now: number,
  ): void {
    // An owner with records in these counts must not be evicted as idle before they are counted.
    for (const name of owners.keys()) {
      const owner = this.#find(topic, name);
      if (owner) owner.lastSeen = now;
    }
    for (const [name, { checks }] of owners) {
      if (checks.size === 0) continue;
      const owner = this.#violatingOwner(topic, name, now);
      for (const [key, failures] of checks) {
        if (!topic.thresholdRules.includes(failures.rule)) owner.lastAlerting = now;
        const hasRoom = this.#series < MAX_SERIES || topic.namedOwners.has(name);
        const fits = hasRoom || owner.checks.has(key) || this.#freeSeries(1, now);
        this.#addFailures(fits ? owner : this.#findOrCreate(topic, OTHER_LABEL), failures, key);
      }
    }
    this.#evictableInTopic = undefined;
    this.#evictableAnywhere = undefined;
  }

  /**
   * Returns the series for an owner that has a violation. Alerts are routed by the owner label, so
   * this may evict another owner to free a label.
   */
  #violatingOwner(topic: TopicMetrics, name: string, now: number): OwnerMetrics {
    const needsRoom =
      name !== OTHER_LABEL && !this.#find(topic, name) && !topic.namedOwners.has(name);
    if (needsRoom && this.#isFullFor(topic, name)) {
      this.#evictableInTopic ??= evictableOwners([topic], now).filter(
        ({ owner }) => !owner.isListed,
      );
      this.#evictIdlest(this.#evictableInTopic, now);
    }
    const needed = SERIES_PER_OWNER + 1 + SERIES_PER_THRESHOLD * topic.thresholdRules.length;
    if (needsRoom && !this.#isFullFor(topic, name)) this.#freeSeries(needed, now);
    const owner = this.#owner(topic, name, now);
    owner.lastViolation = now;
    return owner;
  }

  /** Evicts owners of any topic until `needed` series are free. Returns false if that fails. */
  #freeSeries(needed: number, now: number): boolean {
    while (this.#series + needed > MAX_SERIES) {
      this.#evictableAnywhere ??= evictableOwners(this.topics.values(), now);
      if (!this.#evictIdlest(this.#evictableAnywhere, now)) return false;
    }
    return true;
  }

  #evictIdlest(candidates: LabelledOwner[], now: number): boolean {
    while (candidates.length > 0) {
      const idlest = candidates.pop()!;
      // Since the list was made, these counts may have evicted the owner or given it a violation.
      const hasLabel = idlest.topic.owners.get(idlest.name) === idlest.owner;
      if (!hasLabel || !isEvictable(idlest, now)) continue;
      this.#remove(idlest);
      return true;
    }
    return false;
  }

  /**
   * Takes away an owner's label. Its counts move to `_expired`, which rate queries leave out. In
   * `_other` they would look like new traffic.
   */
  #remove({ topic, name, owner }: LabelledOwner): void {
    topic.owners.delete(name);
    this.#series -= SERIES_PER_OWNER + owner.checks.size;
    if (owner.isSecondaryOwner) this.#series -= SECONDARY_SERIES_PER_OWNER;
    this.#series -= SERIES_PER_THRESHOLD * (owner.byThresholdRule?.size ?? 0);
    if (owner.isListed) topic.listedLabels--;
    const expired = this.#findOrCreate(topic, EXPIRED_LABEL);
    this.#addRecords(expired, owner);
    for (const [key, failures] of owner.checks) this.#addFailures(expired, failures, key);
  }

  #topic(name: string): TopicMetrics {
    let topic = this.topics.get(name);
    if (topic) return topic;
    const getsLabel = isLegalTopicName(name) && this.topics.size < MAX_TOPICS;
    if (!getsLabel && name !== OTHER_LABEL) return this.#topic(OTHER_LABEL);
    topic = {
      owners: new Map(),
      uninspected: new Map(),
      uncheckedRecords: 0,
      skipped: new Map(),
      exempt: new ExemptCounts(),
      refusedBatches: 0,
      withheld: 0,
      namedOwners: new Set(),
      listedOwners: [],
      listedLabels: 0,
      thresholdRules: [],
    };
    this.topics.set(name, topic);
    return topic;
  }

  #find({ owners }: TopicMetrics, name: string): OwnerMetrics | undefined {
    return owners.get(name) ?? owners.get(ownerLabel(name));
  }

  /** Whether the topic's limit on owners denies this one a new label. */
  #isFullFor(topic: TopicMetrics, name: string): boolean {
    const { owners, listedLabels } = topic;
    const builtInLabels = Number(owners.has(OTHER_LABEL)) + Number(owners.has(EXPIRED_LABEL));
    return owners.size - builtInLabels - listedLabels >= this.#maxOwners && !isListed(topic, name);
  }

  /** Returns the owner's own series if it has or can get a label, and otherwise `_other`'s. */
  #owner(topic: TopicMetrics, name: string, now: number): OwnerMetrics {
    let owner = this.#find(topic, name);
    if (owner === undefined) {
      const hasRoom = !this.#isFullFor(topic, name) && this.#series < MAX_SERIES;
      const getsLabel = hasRoom || topic.namedOwners.has(name);
      owner = this.#findOrCreate(topic, getsLabel ? ownerLabel(name) : OTHER_LABEL);
    }
    owner.lastSeen = now;
    return owner;
  }

  #findOrCreate(topic: TopicMetrics, label: string): OwnerMetrics {
    let owner = topic.owners.get(label);
    if (owner === undefined) {
      owner = new OwnerMetrics();
      owner.isListed = isListed(topic, label);
      if (owner.isListed) topic.listedLabels++;
      topic.owners.set(copyOfLabel(label), owner);
      this.#series += SERIES_PER_OWNER;
    }
    return owner;
  }

  /**
   * Adds record counts to an owner. Its `secondary_records_total` series are created even past
   * `MAX_SERIES`, or its violation rate would be wrong.
   */
  #addRecords(owner: OwnerMetrics, counts: OwnerCounts): void {
    if (counts.isSecondaryOwner && !owner.isSecondaryOwner)
      this.#series += SECONDARY_SERIES_PER_OWNER;
    owner.addRecordsOf(counts);
  }

  /**
   * Adds to the counts from which a rule's alert is worked out. Past `MAX_SERIES`, only a bad record
   * starts them, or the alert could not fire. They go to `_other` if that would double the series.
   */
  #addUnderRule(topic: TopicMetrics, owner: OwnerMetrics, rule: string, counts: OwnerCounts): void {
    const invalid = counts.invalidByRule.get(rule) ?? 0;
    const valid = counts.recordsUnder(rule) - invalid;
    let total = owner.byThresholdRule?.get(rule);
    if (total === undefined) {
      if (invalid === 0 && (valid === 0 || this.#series >= MAX_SERIES)) return;
      const other = this.#series >= 2 * MAX_SERIES && this.#findOrCreate(topic, OTHER_LABEL);
      if (other && other !== owner) return this.#addUnderRule(topic, other, rule, counts);
      total = { valid: 0, invalid: 0 };
      owner.byThresholdRule ??= new Map();
      owner.byThresholdRule.set(rule, total);
      this.#series += SERIES_PER_THRESHOLD;
    }
    total.valid += valid;
    total.invalid += invalid;
  }

  #addExempt({ exempt }: TopicMetrics, failures: ExemptCount): void {
    const fits = this.#exemptSeries < MAX_EXEMPT_SERIES || exempt.has(failures);
    if (exempt.add(fits ? failures : OTHER_EXEMPT, failures.count)) this.#exemptSeries++;
  }

  #addFailures(owner: OwnerMetrics, failures: FailureCount, key: string): void {
    if (!owner.checks.has(key)) this.#series++;
    owner.addFailures(failures, failures.count, key);
  }

  #addSkips(topic: TopicMetrics, { rule, check }: CheckName, count: number): void {
    const key = `${rule}\0${check}`;
    const existing = topic.skipped.get(key);
    const isOverflow = rule === OTHER_LABEL && check === OTHER_LABEL;
    if (existing) {
      existing.count += count;
    } else if (this.#skipSeries < MAX_SKIP_SERIES || isOverflow) {
      topic.skipped.set(key, { rule, check, count });
      this.#skipSeries++;
    } else {
      this.#addSkips(topic, { rule: OTHER_LABEL, check: OTHER_LABEL }, count);
    }
  }
}
