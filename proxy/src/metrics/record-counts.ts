/** Counts by topic and owner, in plain numbers. Both come from clients, so both are bounded. */
import { checkKey, type CheckCount, type Finding } from '../produce/finding.ts';

/** Takes what there is no room for. */
export const OTHER = '_other';
/** Takes the counts of owners that went idle, so that a topic's total never drops. */
export const EXPIRED = '_expired';
export const MAX_OWNER_CHARACTERS = 128;
const MAX_TOPICS = 5000;
const MAX_SERIES = 50_000;
const SERIES_PER_OWNER = 3;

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
  refusedBatches: number;
  withheld: number;
  namedOwners: ReadonlySet<string>;
}

/** Two names that differ only in a broken surrogate would print as one series, twice. */
export function ownerLabel(owner: string): string {
  return owner.slice(0, MAX_OWNER_CHARACTERS).toWellFormed();
}

export class RecordCounts {
  readonly topics = new Map<string, TopicCounts>();
  readonly #maxOwners: number;
  #series = 0;

  constructor(maxOwners: number) {
    this.#maxOwners = maxOwners;
  }

  count(
    { topic: name, validator, valid, bad, shed }: Finding,
    refused: boolean,
    now = Date.now(),
  ): void {
    const topic = this.#topic(name);
    topic.namedOwners = validator.namedOwners;
    if (refused) topic.refusedBatches++;
    for (const [owner, count] of valid) this.#owner(topic, owner, now).valid += count;
    for (const { verdict } of bad) {
      this.#owner(topic, verdict.owner, now).invalid++;
      for (const violation of verdict.violations) {
        const owner = this.#owner(topic, violation.owner, now);
        owner.lastViolation = now;
        const hasRoom = this.#series < MAX_SERIES || topic.namedOwners.has(violation.owner);
        const fits = hasRoom || owner.checks.has(checkKey(violation));
        this.#addCheck(fits ? owner : this.#create(topic, OTHER), violation, 1);
      }
    }
    if (!shed?.size) return;
    const other = this.#create(topic, OTHER);
    other.lastViolation = now;
    for (const check of shed.values()) this.#addCheck(other, check, check.count);
  }

  countUninspected(topic: string, reason: string): void {
    const { uninspected } = this.#topic(topic);
    uninspected.set(reason, (uninspected.get(reason) ?? 0) + 1);
  }

  countWithheld(topic: string, records: number): void {
    this.#topic(topic).withheld += records;
  }

  expire(idleSince: number): void {
    for (const topic of this.topics.values()) {
      for (const [name, owner] of topic.owners) {
        if (
          owner.lastSeen >= idleSince ||
          name === OTHER ||
          name === EXPIRED ||
          topic.namedOwners.has(name)
        )
          continue;
        topic.owners.delete(name);
        this.#series -= SERIES_PER_OWNER + owner.checks.size;
        const expired = this.#create(topic, EXPIRED);
        expired.valid += owner.valid;
        expired.invalid += owner.invalid;
        for (const check of owner.checks.values()) this.#addCheck(expired, check, check.count);
      }
    }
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
      refusedBatches: 0,
      withheld: 0,
      namedOwners: new Set(),
    };
    this.topics.set(name, topic);
    return topic;
  }

  #owner(topic: TopicCounts, name: string, now: number): OwnerCounts {
    let owner = topic.owners.get(name) ?? topic.owners.get(ownerLabel(name));
    if (owner === undefined) {
      const { owners } = topic;
      const taken = owners.size - Number(owners.has(OTHER)) - Number(owners.has(EXPIRED));
      const hasRoom = taken < this.#maxOwners && this.#series < MAX_SERIES;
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
