/** Counts by topic and owner, in plain numbers. Both come from clients, so both are bounded. */
import type { CheckName } from '@kafka-gatekeeper/rules';
import { checkKey, skipsOf, type CheckCount, type BatchResult } from '../produce/batch-result.ts';

/** Takes what there is no room for. */
export const OTHER = '_other';
/** Takes the counts of owners that lost their label, so that a topic's total never drops. */
export const EXPIRED = '_expired';
export const MAX_OWNER_CHARACTERS = 128;
const MAX_TOPICS = 5000;
const MAX_SERIES = 50_000;
const SERIES_PER_OWNER = 3;
const MAX_SKIP_SERIES = 10_000;
/** An owner keeps its label for this long after a violation. The alert looks back as far. */
const CLEAN_AFTER_MS = 3_600_000;

export interface OwnerCounts {
  valid: number;
  invalid: number;
  /** Milliseconds since the epoch, or 0. */
  lastViolation: number;
  lastSeen: number;
  readonly checks: Map<string, CheckCount>;
}

export interface TopicCounts {
  readonly owners: Map<string, OwnerCounts>;
  readonly uninspected: Map<string, number>;
  readonly skipped: Map<string, CheckName & { count: number }>;
  refusedBatches: number;
  withheld: number;
  namedOwners: ReadonlySet<string>;
}

interface Label {
  readonly topic: TopicCounts;
  readonly name: string;
  readonly owner: OwnerCounts;
}

/** The labels that can be taken from their owners. */
function* labelsOf(topics: Iterable<TopicCounts>): Generator<Label> {
  for (const topic of topics) {
    for (const [name, owner] of topic.owners) {
      if (name !== OTHER && name !== EXPIRED && !topic.namedOwners.has(name))
        yield { topic, name, owner };
    }
  }
}

function isClean({ owner: { lastViolation } }: Label, now: number): boolean {
  return lastViolation === 0 || now - lastViolation >= CLEAN_AFTER_MS;
}

function cleanLabels(topics: Iterable<TopicCounts>, now: number): Label[] {
  const clean = [...labelsOf(topics)].filter((label) => isClean(label, now));
  return clean.sort((a, b) => b.owner.lastSeen - a.owner.lastSeen);
}

/** Two names that differ only in a broken surrogate would print as one series, twice. */
export function ownerLabel(owner: string): string {
  return owner.slice(0, MAX_OWNER_CHARACTERS).toWellFormed();
}

export class RecordCounts {
  readonly topics = new Map<string, TopicCounts>();
  readonly #maxOwners: number;
  #series = 0;
  #skipSeries = 0;
  /** The clean owners of the topic and of all topics, idlest last. Found once for each batch. */
  #cleanInTopic: Label[] | undefined;
  #cleanAnywhere: Label[] | undefined;

  constructor(maxOwners: number) {
    this.#maxOwners = maxOwners;
  }

  count(batch: BatchResult, refused: boolean, now = Date.now()): void {
    const { validator, valid, bad, droppedViolations } = batch;
    const topic = this.#topic(batch.topic);
    topic.namedOwners = validator.namedOwners;
    if (refused) topic.refusedBatches++;
    if (bad.length > 0) this.#markSeen(topic, valid.keys(), now);
    // Bad records come first, so that an owner that gets a label has its valid ones under it too.
    for (const { verdict } of bad) {
      for (const violation of verdict.violations) {
        const owner = this.#violator(topic, violation.owner, now);
        const hasRoom = this.#series < MAX_SERIES || topic.namedOwners.has(violation.owner);
        const fits = hasRoom || owner.checks.has(checkKey(violation)) || this.#freeSeries(1, now);
        this.#addCheck(fits ? owner : this.#create(topic, OTHER), violation, 1);
      }
      this.#owner(topic, verdict.owner, now).invalid++;
    }
    this.#cleanInTopic = this.#cleanAnywhere = undefined;
    for (const [owner, count] of valid) this.#owner(topic, owner, now).valid += count;
    for (const [name, count] of skipsOf(batch)) this.#addSkips(topic, name, count);
    if (!droppedViolations?.size) return;
    const other = this.#create(topic, OTHER);
    other.lastViolation = now;
    for (const check of droppedViolations.values()) this.#addCheck(other, check, check.count);
  }

  countUninspected(topic: string, reason: string): void {
    const { uninspected } = this.#topic(topic);
    uninspected.set(reason, (uninspected.get(reason) ?? 0) + 1);
  }

  countWithheld(topic: string, records: number): void {
    this.#topic(topic).withheld += records;
  }

  expire(idleSince: number): void {
    for (const label of labelsOf(this.topics.values())) {
      if (label.owner.lastSeen < idleSince) this.#retire(label);
    }
  }

  /** The counts move to `_expired`, which rates leave out, and never to another owner's series. */
  #retire({ topic, name, owner }: Label): void {
    topic.owners.delete(name);
    this.#series -= SERIES_PER_OWNER + owner.checks.size;
    const expired = this.#create(topic, EXPIRED);
    expired.valid += owner.valid;
    expired.invalid += owner.invalid;
    for (const check of owner.checks.values()) this.#addCheck(expired, check, check.count);
  }

  /** An owner with records in the batch is not idle, though they have yet to be counted. */
  #markSeen(topic: TopicCounts, names: Iterable<string>, now: number): void {
    for (const name of names) {
      const owner = this.#find(topic, name);
      if (owner) owner.lastSeen = now;
    }
  }

  /** Alerts go by the label, so an owner with a violation takes that of the idlest clean one. */
  #violator(topic: TopicCounts, name: string, now: number): OwnerCounts {
    if (!this.#find(topic, name) && !topic.namedOwners.has(name)) {
      if (this.#isFull(topic))
        this.#retireIdlest((this.#cleanInTopic ??= cleanLabels([topic], now)), now);
      if (!this.#isFull(topic)) this.#freeSeries(SERIES_PER_OWNER + 1, now);
    }
    const owner = this.#owner(topic, name, now);
    owner.lastViolation = now;
    return owner;
  }

  /** False if too few owners are clean. */
  #freeSeries(needed: number, now: number): boolean {
    while (this.#series + needed > MAX_SERIES) {
      this.#cleanAnywhere ??= cleanLabels(this.topics.values(), now);
      if (!this.#retireIdlest(this.#cleanAnywhere, now)) return false;
    }
    return true;
  }

  #retireIdlest(labels: Label[], now: number): boolean {
    for (let label = labels.pop(); label; label = labels.pop()) {
      // An earlier record of the batch may have made it a violator, or taken its label.
      if (!isClean(label, now) || label.topic.owners.get(label.name) !== label.owner) continue;
      this.#retire(label);
      return true;
    }
    return false;
  }

  #topic(name: string): TopicCounts {
    let topic = this.topics.get(name);
    if (topic) return topic;
    // With acks=0 no broker vouches for the name.
    const isName = /^[\w.-]{1,249}$/.test(name);
    if (name !== OTHER && (!isName || this.topics.size >= MAX_TOPICS)) return this.#topic(OTHER);
    topic = {
      owners: new Map(),
      uninspected: new Map(),
      skipped: new Map(),
      refusedBatches: 0,
      withheld: 0,
      namedOwners: new Set(),
    };
    this.topics.set(name, topic);
    return topic;
  }

  #find({ owners }: TopicCounts, name: string): OwnerCounts | undefined {
    return owners.get(name) ?? owners.get(ownerLabel(name));
  }

  #isFull({ owners }: TopicCounts): boolean {
    return owners.size - Number(owners.has(OTHER)) - Number(owners.has(EXPIRED)) >= this.#maxOwners;
  }

  #owner(topic: TopicCounts, name: string, now: number): OwnerCounts {
    let owner = this.#find(topic, name);
    if (owner === undefined) {
      const hasRoom = !this.#isFull(topic) && this.#series < MAX_SERIES;
      owner = this.#create(
        topic,
        hasRoom || topic.namedOwners.has(name) ? ownerLabel(name) : OTHER,
      );
    }
    owner.lastSeen = now;
    return owner;
  }

  #create({ owners }: TopicCounts, label: string): OwnerCounts {
    let owner = owners.get(label);
    if (owner === undefined) {
      owner = { valid: 0, invalid: 0, lastViolation: 0, lastSeen: 0, checks: new Map() };
      // A copy, since a slice would keep all of a long name in memory.
      owners.set(Buffer.from(label).toString(), owner);
      this.#series += SERIES_PER_OWNER;
    }
    return owner;
  }

  #addSkips(topic: TopicCounts, { rule, check }: CheckName, count: number): void {
    const key = `${rule}\0${check}`;
    const existing = topic.skipped.get(key);
    if (existing) {
      existing.count += count;
    } else if (this.#skipSeries < MAX_SKIP_SERIES || (rule === OTHER && check === OTHER)) {
      topic.skipped.set(key, { rule, check, count });
      this.#skipSeries++;
    } else {
      this.#addSkips(topic, { rule: OTHER, check: OTHER }, count);
    }
  }

  #addCheck(
    { checks }: OwnerCounts,
    { rule, check, reason }: Omit<CheckCount, 'count'>,
    count: number,
  ): void {
    const key = checkKey({ rule, check, reason });
    const existing = checks.get(key);
    if (existing) {
      existing.count += count;
    } else {
      checks.set(key, { rule, check, reason, count });
      this.#series++;
    }
  }
}
