import type { CheckName } from '../verdict.ts';

/** The name under which topics, owners and checks are counted once a limit on names is reached. */
export const OTHER_LABEL = '_other';

/** One way in which a check can fail. The reason is any text, as a newer release may add reasons. */
export interface FailureName extends CheckName {
  readonly reason: string;
}

export interface FailureCount extends FailureName {
  count: number;
}

export function failureKey({ rule, check, reason }: FailureName): string {
  return `${reason}\0${rule}\0${check}`;
}

const EMPTY: ReadonlyMap<string, never> = new Map<string, never>();

/**
 * The counts of one owner on one topic. Rules can name different owners for one record: the primary
 * owner is `RecordVerdict.owner`, and the others are secondary. A topic's totals add up only
 * primary counts, so each record counts once. An owner's failure rate uses both kinds.
 */
export class OwnerCounts {
  /** `valid` and `invalid` count the records for which this owner is the primary one. */
  valid = 0;
  invalid = 0;
  /**
   * These two count the records for which this owner is a secondary one. Such a record is invalid
   * here only if it violates a rule that assigns it to this owner.
   */
  secondaryValid = 0;
  secondaryInvalid = 0;
  /**
   * The owner's bad records that break only rules with an alert threshold. The alerts that have no
   * threshold of a rule leave them out.
   */
  thresholdOnly = 0;
  // The maps are made on first use, because most owners in a batch never need them.
  #checks: Map<string, FailureCount> | undefined;
  #assignedElsewhere: Map<string, number> | undefined;
  #invalidByRule: Map<string, number> | undefined;

  /** The owner's violations, by `failureKey`. */
  get checks(): ReadonlyMap<string, FailureCount> {
    return this.#checks ?? EMPTY;
  }

  /**
   * For each rule, how many of this owner's records have another owner under that rule, or none,
   * because its `when` left them out.
   */
  get assignedElsewhere(): ReadonlyMap<string, number> {
    return this.#assignedElsewhere ?? EMPTY;
  }

  /** For each rule with an alert threshold, how many of this owner's records break it. */
  get invalidByRule(): ReadonlyMap<string, number> {
    return this.#invalidByRule ?? EMPTY;
  }

  get isSecondaryOwner(): boolean {
    return this.secondaryValid + this.secondaryInvalid > 0;
  }

  /** The number of records that at least one rule assigns to this owner. */
  get ownedRecords(): number {
    return this.valid + this.secondaryValid + this.ownedInvalid;
  }

  /** The number of this owner's bad records. Divided by `ownedRecords`, it is the failure rate. */
  get ownedInvalid(): number {
    return this.invalid + this.secondaryInvalid;
  }

  get violations(): number {
    let total = 0;
    for (const { count } of this.checks.values()) total += count;
    return total;
  }

  /**
   * The number of records that the rule assigns to this owner. The failure rate of one of the
   * rule's checks is its violations divided by this number.
   */
  recordsUnder(rule: string): number {
    return this.ownedRecords - (this.assignedElsewhere.get(rule) ?? 0);
  }

  /**
   * Adds the other's counts of records, but not those by check or by rule. The caller adds those,
   * because it limits how many names they may hold.
   */
  addRecordsOf(other: OwnerCounts): void {
    this.valid += other.valid;
    this.invalid += other.invalid;
    this.secondaryValid += other.secondaryValid;
    this.secondaryInvalid += other.secondaryInvalid;
    this.thresholdOnly += other.thresholdOnly;
  }

  /** Adds all of the other's counts, and returns how many names are new here. */
  addAll(other: OwnerCounts): number {
    this.addRecordsOf(other);
    if (!other.#checks && !other.#assignedElsewhere && !other.#invalidByRule) return 0;
    const knownNames = this.checks.size + this.assignedElsewhere.size;
    for (const [key, failures] of other.checks) this.addFailures(failures, failures.count, key);
    for (const [rule, records] of other.assignedElsewhere) this.addAssignedElsewhere(rule, records);
    for (const [rule, records] of other.invalidByRule) this.addInvalidUnder(rule, records);
    return this.checks.size + this.assignedElsewhere.size - knownNames;
  }

  /** Returns the entry of `checks` that was added to. A caller that has the key can pass it. */
  addFailures(name: FailureName, count: number, key = failureKey(name)): FailureCount {
    this.#checks ??= new Map();
    let failures = this.#checks.get(key);
    if (failures === undefined) {
      failures = { rule: name.rule, check: name.check, reason: name.reason, count: 0 };
      this.#checks.set(key, failures);
    }
    failures.count += count;
    return failures;
  }

  addInvalidUnder(rule: string, records: number): void {
    this.#invalidByRule ??= new Map();
    this.#invalidByRule.set(rule, (this.#invalidByRule.get(rule) ?? 0) + records);
  }

  addAssignedElsewhere(rule: string, records: number): void {
    this.#assignedElsewhere ??= new Map();
    this.#assignedElsewhere.set(rule, (this.#assignedElsewhere.get(rule) ?? 0) + records);
  }
}
