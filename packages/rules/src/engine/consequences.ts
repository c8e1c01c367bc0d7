/** Says what follows when a record fails one of a rule's checks: an action, or an exemption. */
import { actionOverrides, comparableOwner, strictest, type Action } from '@kafka-gatekeeper/crds';
import { isWithin, type Path } from '../cel/path.ts';
import { exemptionsOf, type Exemption } from '../exemptions.ts';
import type { Check, CompiledRule } from './compile-rule.ts';
import { WHOLE_VALUE, type FailedCheck } from './judge-check.ts';

/** The paths of a check's own field, and of the declared fields without which it is skipped. */
function pathsNeededBy({ field, condition }: Check, { inputs }: CompiledRule): Path[] {
  const needed = [...(field ? [field.input] : []), ...(condition?.needs ?? [])];
  return needed.map((number) => (inputs[number] as { path: Path }).path);
}

export class Consequences {
  /** Whether an owner can be exempt from some of the rule's checks, and not from others. */
  readonly exemptsSingleChecks: boolean;
  readonly #rule: CompiledRule;
  /** The actions of the checks that have their own, by name. */
  readonly #overrides: ReadonlyMap<string, Action>;
  /** Caches `#overridesNeeding`. A field has the same path object in every record. */
  readonly #overridesByPath = new WeakMap<Path, readonly string[]>();
  readonly #exemptionsByOwner: ReadonlyMap<string, readonly Exemption[]>;
  readonly #hasCheckNamedValue: boolean;

  constructor(rule: CompiledRule) {
    const { spec } = rule.source;
    this.#rule = rule;
    this.#overrides = new Map(
      actionOverrides(spec).map(({ check, action }) => [check.name, action]),
    );
    this.#exemptionsByOwner = Map.groupBy(exemptionsOf(spec), ({ owner }) =>
      comparableOwner(spec, owner),
    );
    this.exemptsSingleChecks = spec.exemptions?.some(({ checks }) => checks !== undefined) === true;
    this.#hasCheckNamedValue = rule.checks.some(({ name }) => name === WHOLE_VALUE);
  }

  /**
   * A failure with no action of its own takes the strictest among the rule and the checks that it
   * kept from running. Otherwise `"cost": "-5"` would get past a check that rejects `"cost": -5`.
   */
  action(failed: FailedCheck, owner: string): Action {
    const ofRule = this.#rule.source.spec.action;
    if (this.#overrides.size === 0 || failed.reason === 'tombstone') return ofRule;
    const own = failed.ofWholeRecord ? undefined : this.#overrides.get(failed.check);
    if (own !== undefined) return own;
    const enforced = this.#overridesKeptFromRunning(failed).filter(
      (check) => this.#endOfExemption(owner, check) === undefined,
    );
    return strictest([ofRule, ...enforced.map((check) => this.#overrides.get(check)!)]);
  }

  /** The end of the owner's exemption from a failed check, if one is in force. */
  exemptUntil({ check, ofWholeRecord }: FailedCheck, owner: string): number | undefined {
    // An exemption from a field named `value` is not one from being JSON at all.
    const isNameTaken = ofWholeRecord && this.#hasCheckNamedValue;
    return this.#endOfExemption(owner, isNameTaken ? undefined : check);
  }

  /** The checks that the owner's exemptions name, of those exemptions that are in force. */
  checksNamedInExemptions(owner: string): ReadonlySet<string> {
    const inForce = this.#exemptionsOf(owner).filter(({ until }) => until > Date.now());
    return new Set(inForce.flatMap(({ checks }) => checks ?? []));
  }

  #exemptionsOf(owner: string): readonly Exemption[] {
    return this.#exemptionsByOwner.get(comparableOwner(this.#rule.source.spec, owner)) ?? [];
  }

  #overridesKeptFromRunning({ ofWholeRecord, culprit }: FailedCheck): readonly string[] {
    if (ofWholeRecord) return [...this.#overrides.keys()];
    return culprit ? this.#overridesNeeding(culprit.path) : [];
  }

  /** The checks with their own action that need this field, or one inside it. */
  #overridesNeeding(path: Path): readonly string[] {
    let names = this.#overridesByPath.get(path);
    if (names === undefined) {
      names = this.#rule.checks
        .filter(({ name }) => this.#overrides.has(name))
        .filter((check) => pathsNeededBy(check, this.#rule).some((each) => isWithin(each, path)))
        .map(({ name }) => name);
      this.#overridesByPath.set(path, names);
    }
    return names;
  }

  /**
   * With no check given, only an exemption from all checks counts. This reads the wall clock,
   * because a producer can give a record any timestamp.
   */
  #endOfExemption(owner: string, check: string | undefined): number | undefined {
    if (this.#exemptionsByOwner.size === 0) return undefined;
    let end = 0;
    for (const { checks, until } of this.#exemptionsOf(owner)) {
      const covers = checks === undefined || (check !== undefined && checks.includes(check));
      if (covers) end = Math.max(end, until);
    }
    return end > Date.now() ? end : undefined;
  }
}
