/** Says what follows when a record fails one of a rule's checks: an action, or an exemption. */
import { actionOverrides, actionsOf, strictest, type Action } from '@kafka-gatekeeper/crds';
import { isWithin, type Path } from '../cel/path.ts';
import { comparableOwner, exemptionsOf, type Exemption } from '../exemptions.ts';
import type { Check, CompiledRule } from './compile-rule.ts';
import { WHOLE_VALUE, type FailedCheck } from './rule-checker.ts';

interface CheckActions {
  readonly whenFalse: Action;
  /** For a field that is missing or mistyped. */
  readonly whenUnreadable: Action;
}

/**
 * A field that is missing or mistyped keeps checks from running: those that read it, and those of
 * the fields inside it. So if it has no action of its own, it takes the strictest of theirs.
 * Otherwise `"cost": "-5"` would get past a check that rejects `"cost": -5`.
 */
function actionsByCheck({ source, checks, inputs }: CompiledRule): Map<string, CheckActions> {
  const { spec } = source;
  const overrides = new Map(actionOverrides(spec).map(({ check, action }) => [check.name, action]));
  const overriding = checks.filter(({ name }) => overrides.has(name));
  const pathOf = (input: number): Path => (inputs[input] as { path: Path }).path;

  function dependsOn({ field, condition }: Check, input: number): boolean {
    const needed = [...(field ? [field.input] : []), ...(condition?.needs ?? [])];
    return needed.some((each) => isWithin(pathOf(each), pathOf(input)));
  }

  function inheritedBy({ field }: Check): Action {
    const dependent = field ? overriding.filter((other) => dependsOn(other, field.input)) : [];
    return strictest([spec.action, ...dependent.map(({ name }) => overrides.get(name)!)]);
  }

  return new Map(
    checks.map((check) => {
      const own = overrides.get(check.name);
      return [
        check.name,
        { whenFalse: own ?? spec.action, whenUnreadable: own ?? inheritedBy(check) },
      ];
    }),
  );
}

export class Consequences {
  static readonly #known = new WeakMap<CompiledRule, Consequences>();
  readonly #spec: CompiledRule['source']['spec'];
  readonly #hasWhen: boolean;
  readonly #actions: ReadonlyMap<string, CheckActions>;
  readonly #exemptionsByOwner: ReadonlyMap<string, readonly Exemption[]>;

  static of(rule: CompiledRule): Consequences {
    if (!this.#known.has(rule)) this.#known.set(rule, new Consequences(rule));
    return this.#known.get(rule)!;
  }

  private constructor(rule: CompiledRule) {
    const { spec } = rule.source;
    this.#spec = spec;
    this.#hasWhen = rule.when !== undefined;
    this.#actions = actionsByCheck(rule);
    this.#exemptionsByOwner = Map.groupBy(exemptionsOf(spec), ({ owner }) =>
      comparableOwner(spec, owner),
    );
  }

  action(failed: FailedCheck): Action {
    if (failed.reason === 'tombstone') return this.#spec.action;
    // No check has judged such a record, and it might have failed any of them.
    if (this.#isOfWholeRecord(failed)) return strictest(actionsOf(this.#spec));
    const actions = this.#actions.get(failed.check);
    return (failed.culprit ? actions?.whenUnreadable : actions?.whenFalse) ?? this.#spec.action;
  }

  /**
   * The end of the owner's exemption from a failed check, if one is in force. This reads the wall
   * clock, because a producer can give a record any timestamp.
   */
  exemptUntil(failed: FailedCheck, owner: string): number | undefined {
    if (this.#exemptionsByOwner.size === 0) return undefined;
    const exemptions = this.#exemptionsByOwner.get(comparableOwner(this.#spec, owner));
    if (exemptions === undefined) return undefined;
    let end = 0;
    for (const exemption of exemptions) {
      if (this.#covers(exemption, failed)) end = Math.max(end, exemption.until);
    }
    return end > Date.now() ? end : undefined;
  }

  #covers({ checks }: Exemption, failed: FailedCheck): boolean {
    if (checks === undefined) return true;
    // If a field is named `value`, an exemption from it is not one from being JSON at all.
    if (this.#actions.has(WHOLE_VALUE) && this.#isOfWholeRecord(failed)) return false;
    return checks.includes(failed.check);
  }

  /** Whether the failure kept all checks from running. A field may be named `value` too. */
  #isOfWholeRecord({ check, reason }: FailedCheck): boolean {
    if (check !== WHOLE_VALUE) return false;
    if (!this.#actions.has(WHOLE_VALUE)) return true;
    return (
      reason === 'malformed' || reason === 'tombstone' || (reason === 'error' && this.#hasWhen)
    );
  }
}
