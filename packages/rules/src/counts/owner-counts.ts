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
 * The counts of one owner on one topic.
 *
 * Each rule reads a record's owner for itself, so a record can have several owners. `RecordVerdict.owner`
 * is the primary one, and the others are secondary. A topic's totals add up only the primary counts,
 * which hold each record once. An owner's failure rate uses both kinds.
 */
export class OwnerCounts {
  /** The records whose primary owner this is. */
  valid = 0;
  invalid = 0;
  /** A secondary owner's record is invalid only if it violates a rule that names this owner. */
  secondaryValid = 0;
  secondaryInvalid = 0;
  // The maps are made on first use, because most owners in a batch never need them.
  #checks: Map<string, FailureCount> | undefined;
  #assignedElsewhere: Map<string, number> | undefined;

  /** The owner's violations, by `failureKey`. */
  get checks(): ReadonlyMap<string, FailureCount> {
    return this.#checks ?? EMPTY;
  }

  /** For each rule, how many of this owner's records have another owner under that rule. */
  get assignedElsewhere(): ReadonlyMap<string, number> {
    return this.#assignedElsewhere ?? EMPTY;
  }

  get isSecondaryOwner(): boolean {
    return this.secondaryValid + this.secondaryInvalid > 0;
  }

  /** All records that any rule assigns to this owner. */
  get ownedRecords(): number {
    return this.valid + this.secondaryValid + this.ownedInvalid;
  }

  /** The owner's failure rate is this count divided by `ownedRecords`. */
  get ownedInvalid(): number {
    return this.invalid + this.secondaryInvalid;
  }

  get violations(): number {
    let total = 0;
    for (const { count } of this.checks.values()) total += count;
    return total;
  }

  /** The failure rate of one of the rule's checks is its violations divided by this count. */
  recordsUnder(rule: string): number {
    return this.ownedRecords - (this.assignedElsewhere.get(rule) ?? 0);
  }

  /** Adds only the four counts of records. The caller adds the rest, within its limit on names. */
  addRecordsOf(other: OwnerCounts): void {
    this.valid += other.valid;
    this.invalid += other.invalid;
    this.secondaryValid += other.secondaryValid;
    this.secondaryInvalid += other.secondaryInvalid;
  }

  /** Returns the entry of `checks` that was added to. */
  addFailures(name: FailureName, count: number): FailureCount {
    this.#checks ??= new Map();
    const key = failureKey(name);
    let failures = this.#checks.get(key);
    if (failures === undefined) {
      failures = { rule: name.rule, check: name.check, reason: name.reason, count: 0 };
      this.#checks.set(key, failures);
    }
    failures.count += count;
    return failures;
  }

  addAssignedElsewhere(rule: string, records: number): void {
    this.#assignedElsewhere ??= new Map();
    this.#assignedElsewhere.set(rule, (this.#assignedElsewhere.get(rule) ?? 0) + records);
  }
}
