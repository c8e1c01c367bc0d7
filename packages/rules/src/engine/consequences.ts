/** Says what follows when a record fails one of a rule's checks: an action, or an exemption. */
import { actionOverrides, actionsOf, strictest, type Action } from '@kafka-gatekeeper/crds';
import { descendants } from '../cel/expr.ts';
import { comparableOwner, exemptionsOf, type Exemption } from '../exemptions.ts';
import type { Check, CompiledRule } from './compile-rule.ts';
import { WHOLE_VALUE, type FailedCheck } from './rule-checker.ts';

interface CheckActions {
  readonly whenFalse: Action;
  /** For a field that is missing or mistyped. */
  readonly whenUnreadable: Action;
}

function inputsReadBy({ condition }: Check): number[] {
  const parts = condition ? [...descendants(condition.expr)] : [];
  return parts.flatMap((part) => (part.kind === 'read' ? [part.input] : []));
}

/**
 * A check is skipped if a field that it reads is missing or mistyped. So a field with no action of
 * its own takes the strictest action of those checks, or `"cost": "-5"` would get past a check
 * that rejects `"cost": -5`.
 */
function actionsByCheck({ source: { spec }, checks }: CompiledRule): Map<string, CheckActions> {
  const overrides = new Map(actionOverrides(spec).map(({ check, action }) => [check.name, action]));
  const ofReaders = new Map<number, Action>();
  for (const check of checks) {
    const action = overrides.get(check.name);
    if (action === undefined) continue;
    for (const input of inputsReadBy(check)) {
      ofReaders.set(input, strictest([action, ofReaders.get(input) ?? spec.action]));
    }
  }
  return new Map(
    checks.map(({ name, field }) => {
      const action = overrides.get(name);
      const inherited = (field && ofReaders.get(field.input)) ?? spec.action;
      return [name, { whenFalse: action ?? spec.action, whenUnreadable: action ?? inherited }];
    }),
  );
}

export class Consequences {
  static readonly #known = new WeakMap<CompiledRule, Consequences>();
  readonly #spec: CompiledRule['source']['spec'];
  readonly #actions: ReadonlyMap<string, CheckActions>;
  readonly #exemptionsByOwner: ReadonlyMap<string, readonly Exemption[]>;

  static of(rule: CompiledRule): Consequences {
    if (!this.#known.has(rule)) this.#known.set(rule, new Consequences(rule));
    return this.#known.get(rule)!;
  }

  private constructor(rule: CompiledRule) {
    const { spec } = rule.source;
    this.#spec = spec;
    this.#actions = actionsByCheck(rule);
    this.#exemptionsByOwner = Map.groupBy(exemptionsOf(spec), ({ owner }) =>
      comparableOwner(spec, owner),
    );
  }

  action({ check, reason }: FailedCheck): Action {
    if (reason === 'tombstone') return this.#spec.action;
    const actions = this.#actions.get(check);
    // No check has judged such a record, and it might have failed any of them.
    const isUnjudged = reason === 'malformed' || (check === WHOLE_VALUE && actions === undefined);
    if (isUnjudged) return strictest(actionsOf(this.#spec));
    if (actions === undefined) return this.#spec.action;
    return reason === 'missing' || reason === 'type' ? actions.whenUnreadable : actions.whenFalse;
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

  #covers({ checks }: Exemption, { check, reason }: FailedCheck): boolean {
    if (checks === undefined) return true;
    // If a field is named `value`, an exemption from it is not one from being JSON at all.
    const isOfWholeRecord = reason === 'malformed' || reason === 'tombstone';
    if (isOfWholeRecord && check === WHOLE_VALUE && this.#actions.has(check)) return false;
    return checks.includes(check);
  }
}
