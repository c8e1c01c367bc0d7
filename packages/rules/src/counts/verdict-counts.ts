/**
 * The one place where the results of validating records are counted. The proxy counts each batch
 * here, for its metrics and the console. The `check` command counts a file here.
 */
import { WHOLE_VALUE } from '../engine/rule-checker.ts';
import type { CheckName, RuleOwner, SkipCounts, RecordVerdict, Violation } from '../verdict.ts';
import { ExemptCounts, type ExemptName } from './exempt-counts.ts';
import { failureKey, OwnerCounts } from './owner-counts.ts';

export interface RecordTotals {
  records: number;
  invalid: number;
  violations: number;
}

/** How many records passed, failed and skipped one check. */
export interface CheckResult extends CheckName {
  passed: number;
  /** Includes the failures of exempt owners. */
  failed: number;
  skipped: number;
}

/** Roughly the memory that one owner or one failure takes, beside the owner's name. */
const BYTES_PER_ENTRY = 200;

/** A rule runs no check on a record that it cannot read, on a tombstone, or if its `when` fails. */
const WHOLE_VALUE_REASONS = new Set(['malformed', 'schema', 'tombstone', 'error']);

const NO_RULES: readonly string[] = [];

const hasThreshold = (violation: Violation): boolean => violation.hasThreshold;

/**
 * Counts the valid and bad records, violations and skipped checks in a batch or file of one topic.
 */
export class VerdictCounts {
  readonly owners = new Map<string, OwnerCounts>();
  /**
   * How many records skipped each check, whatever their owner. Pass this map to
   * `TopicValidator.validate`, which adds to it.
   */
  readonly skipped: SkipCounts = new Map();
  /** Made on first use, because most batches have no exempt violation. */
  exempt: ExemptCounts | undefined;
  /**
   * How many records some rule could not read for want of their schema. Such a record is never
   * counted as valid. It counts as invalid too if it breaks another rule. Otherwise it has no
   * primary owner, and the rules that it passed give it secondary ones.
   */
  unchecked = 0;

  /** Counts a record and its violations. */
  add(verdict: RecordVerdict): void {
    this.addRecord(verdict);
    for (const violation of verdict.violations) this.addViolation(violation);
  }

  /**
   * Counts a record and its exempt violations. The caller must pass each of its other violations to
   * `addViolation`.
   */
  addRecord(verdict: RecordVerdict): void {
    const { violations, ruleOwners, leftOut, exempt } = verdict;
    if (exempt !== undefined) for (const violation of exempt) this.addExempt(violation, 1);
    if (verdict.unchecked !== undefined) {
      this.unchecked++;
      // It still counts in the failure rates of the rules that did check it.
      if (violations.length === 0)
        return this.#addToEachOwner(verdict, ruleOwners ?? [], undefined);
    }
    const primary = this.#owner(verdict.owner);
    if (violations.length === 0) {
      primary.valid++;
    } else {
      primary.invalid++;
      if (violations.some(hasThreshold)) this.#addForThresholds(violations);
    }
    if (ruleOwners !== undefined) {
      this.#addToEachOwner(verdict, ruleOwners, verdict.owner);
    } else if (leftOut !== undefined) {
      for (const rule of leftOut) primary.addAssignedElsewhere(rule, 1);
    }
  }

  addViolation(violation: Violation, owner = violation.owner): void {
    this.#owner(owner).addFailures(violation, 1);
  }

  /** Returns whether the name is new here. */
  addExempt(name: ExemptName, count: number): boolean {
    this.exempt ??= new ExemptCounts();
    return this.exempt.add(name, count);
  }

  /** Adds the other's counts to these. Returns roughly how many bytes of memory that took. */
  addAll(other: VerdictCounts): number {
    this.unchecked += other.unchecked;
    let bytes = 0;
    for (const [name, counts] of other.owners) {
      const knownOwners = this.owners.size;
      const total = this.#owner(name);
      if (this.owners.size > knownOwners) bytes += BYTES_PER_ENTRY + name.length;
      bytes += total.addAll(counts) * BYTES_PER_ENTRY;
    }
    for (const [name, count] of other.skipped) {
      this.skipped.set(name, (this.skipped.get(name) ?? 0) + count);
    }
    for (const each of other.exempt?.values() ?? []) {
      if (this.addExempt(each, each.count)) bytes += BYTES_PER_ENTRY + each.owner.length;
    }
    return bytes;
  }

  /** True if the violation's owner already has a count for the same check and reason. */
  hasCountFor(violation: Violation): boolean {
    return this.owners.get(violation.owner)?.checks.has(failureKey(violation)) ?? false;
  }

  /** Adds up the counts of all owners. A record counts once, however many owners it has. */
  totals(): RecordTotals {
    const totals = { records: 0, invalid: 0, violations: 0 };
    for (const owner of this.owners.values()) {
      totals.records += owner.valid + owner.invalid;
      totals.invalid += owner.invalid;
      totals.violations += owner.violations;
    }
    return totals;
  }

  /** How many records a rule checked: all but those that its `when` left out. */
  recordsUnder(rule: string): number {
    let ofOwners = 0;
    for (const owner of this.owners.values()) ofOwners += owner.recordsUnder(rule);
    // Past a limit on names, a record with several owners can be in that sum for each of them.
    return Math.min(ofOwners, this.totals().records + this.unchecked);
  }

  /**
   * Lists each check that a record failed or skipped. Passes are worked out from the other counts,
   * so that a valid record need not update a counter for each check.
   */
  checkResults(): CheckResult[] {
    const results = new Map<string, CheckResult>();
    function resultOf({ rule, check }: CheckName): CheckResult {
      const key = `${rule}\0${check}`;
      const result = results.get(key) ?? { rule, check, passed: 0, failed: 0, skipped: 0 };
      results.set(key, result);
      return result;
    }

    for (const [name, count] of this.skipped) resultOf(name).skipped += count;
    const notRunByRule = new Map<string, number>();
    const ofOwners = this.owners.values().flatMap(({ checks }) => checks.values());
    for (const failures of [...ofOwners, ...(this.exempt?.values() ?? [])]) {
      const { rule, check, reason, count } = failures;
      resultOf(failures).failed += count;
      if (check === WHOLE_VALUE && WHOLE_VALUE_REASONS.has(reason))
        notRunByRule.set(rule, (notRunByRule.get(rule) ?? 0) + count);
    }

    const recordsByRule = new Map<string, number>();
    for (const result of results.values()) {
      const records = recordsByRule.get(result.rule) ?? this.recordsUnder(result.rule);
      recordsByRule.set(result.rule, records);
      const notRun = result.check === WHOLE_VALUE ? 0 : (notRunByRule.get(result.rule) ?? 0);
      // The result can be negative, because the name `_other` pools the failures of many checks.
      result.passed = Math.max(0, records - notRun - result.failed - result.skipped);
    }
    return [...results.values()];
  }

  #addToEachOwner(
    verdict: RecordVerdict,
    ruleOwners: readonly RuleOwner[],
    primaryOwner: string | undefined,
  ): void {
    for (const ruleOwner of ruleOwners) {
      const { owner } = ruleOwner;
      const firstMention = ruleOwners.find((each) => each.owner === owner);
      if (ruleOwner !== firstMention) continue;

      const counts = this.#owner(owner);
      for (const other of ruleOwners) {
        if (other.owner !== owner) counts.addAssignedElsewhere(other.rule, 1);
      }
      for (const rule of verdict.leftOut ?? NO_RULES) counts.addAssignedElsewhere(rule, 1);
      if (owner === primaryOwner) continue;
      if (verdict.violations.some((each) => each.owner === owner)) counts.secondaryInvalid++;
      else counts.secondaryValid++;
    }
  }

  #addForThresholds(violations: readonly Violation[]): void {
    for (const [owner, own] of Map.groupBy(violations, (violation) => violation.owner)) {
      const counts = this.#owner(owner);
      const rules = new Set(own.filter(hasThreshold).map(({ rule }) => rule));
      for (const rule of rules) counts.addInvalidUnder(rule, 1);
      if (own.every(hasThreshold)) counts.thresholdOnly++;
    }
  }

  #owner(name: string): OwnerCounts {
    let counts = this.owners.get(name);
    if (counts === undefined) {
      counts = new OwnerCounts();
      this.owners.set(name, counts);
    }
    return counts;
  }
}
