/** Counts bad records by check and by owner, with a few examples, in bounded memory. */
import { OTHER_LABEL, type ExplainedViolation, type Violation } from '@kafka-gatekeeper/rules';
import type { Place } from '../source/source.ts';
import type { Breakdown, Example, Group } from './trial-report.ts';

export const MAX_OWNERS = 10_000;
const OWNER_CHARACTERS = 256;
const OWNERS_LISTED = 20;
const EXAMPLES = 3;
/** An example costs a second pass over its record, and far more memory than a count. */
const OWNERS_WITH_EXAMPLES = 1000;

export interface BadRecord {
  readonly place: Place;
  readonly violations: readonly Violation[];
  explain(): readonly ExplainedViolation[];
}

/** A producer chooses an owner's name, and so its length. */
export function boundedOwner(owner: string): string {
  if (owner.length <= OWNER_CHARACTERS) return owner;
  // A slice would keep the whole string alive, so it is copied.
  return `${Buffer.from(owner.slice(0, OWNER_CHARACTERS)).toString()}…`;
}

/** Adds the record to the group, with its first violation that `fits` as an example. */
export function addToGroup(
  group: Group,
  record: BadRecord,
  fits: (it: Violation) => boolean,
): void {
  group.records++;
  const violation = group.examples.length < EXAMPLES && record.explain().find(fits);
  if (violation) group.examples.push(exampleOf(record.place, violation));
}

function exampleOf(place: Place, violation: ExplainedViolation): Example {
  const { owner, rule, check, reason, message, values, hint } = violation;
  const example = { place, owner: boundedOwner(owner), rule, check, reason, message, hint };
  // The values are slices of the record's text, which the copy lets go of.
  return structuredClone({ ...example, values: [...values] });
}

export function largestFirst<Row extends Group>(rows: Iterable<Row>): Row[] {
  return [...rows].toSorted((a, b) => b.records - a.records);
}

export const checkKey = (name: { rule: string; check: string }): string =>
  `${name.rule}\0${name.check}`;

export class FailureTally {
  #records = 0;
  readonly #checks = new Map<string, Breakdown['checks'][number]>();
  readonly #owners = new Map<string, Breakdown['owners'][number]>();

  add(record: BadRecord): void {
    this.#records++;
    for (const [key, [first]] of Map.groupBy(record.violations, checkKey)) {
      const { rule, check } = first!;
      const group = this.#checks.get(key) ?? { rule, check, records: 0, examples: [] };
      this.#checks.set(key, group);
      addToGroup(group, record, (it) => it.rule === rule && it.check === check);
    }
    const names = record.violations.map(({ owner }) => this.#admit(owner));
    for (const name of new Set(names)) {
      const group = this.#owners.get(name)!;
      const isCrowded = this.#owners.size > OWNERS_WITH_EXAMPLES;
      if (isCrowded) group.records++;
      else addToGroup(group, record, (it) => boundedOwner(it.owner) === name);
    }
  }

  breakdown(): Breakdown {
    const byName = [...this.#owners.keys()].toSorted().map((name) => this.#owners.get(name)!);
    return {
      records: this.#records,
      checks: largestFirst(this.#checks.values()),
      owners: largestFirst(byName).slice(0, OWNERS_LISTED),
      moreOwners: Math.max(this.#owners.size - OWNERS_LISTED, 0),
    };
  }

  /** Returns the name under which the owner is counted. */
  #admit(fullName: string): string {
    const name = boundedOwner(fullName);
    if (this.#owners.has(name)) return name;
    const owner = this.#owners.size < MAX_OWNERS ? name : OTHER_LABEL;
    if (!this.#owners.has(owner)) this.#owners.set(owner, { owner, records: 0, examples: [] });
    return owner;
  }
}
