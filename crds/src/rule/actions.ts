import { z } from 'zod';

/** What a rule can do with a bad record, in order from the mildest to the strictest. */
export const ACTIONS = ['Observe', 'Mark', 'Quarantine', 'Reject'] as const;
export type Action = (typeof ACTIONS)[number];

export const checkAction = z
  .enum(ACTIONS)
  .optional()
  .describe("What happens to a record that fails this check, in place of the rule's action.");

export function strictest(actions: readonly Action[]): Action {
  return ACTIONS.findLast((action) => actions.includes(action)) ?? 'Observe';
}

/** Orders things that have an action, with the strictest first. */
export function strictestFirst(a: { action: Action }, b: { action: Action }): number {
  return ACTIONS.indexOf(b.action) - ACTIONS.indexOf(a.action);
}

/** Shortens a list by leaving out the items with the mildest actions. The rest keep their order. */
export function keepStrictest<Item extends { action: Action }>(
  items: readonly Item[],
  limit: number,
): readonly Item[] {
  if (items.length <= limit) return items;
  const positions = [...items.keys()].sort((a, b) => strictestFirst(items[a]!, items[b]!));
  const kept = new Set(positions.slice(0, limit));
  return items.filter((_, position) => kept.has(position));
}

interface CheckSpec {
  readonly name: string;
  action?: Action;
}

/** The parts of a rule's spec that have an action. */
interface ActingSpec {
  readonly action: Action;
  readonly fields: readonly CheckSpec[];
  readonly checks: readonly CheckSpec[];
}

/** A field or check that has an action of its own. */
export interface ActionOverride {
  /** Where the check is, such as `spec.checks[2]`. */
  readonly place: string;
  readonly check: CheckSpec;
  readonly action: Action;
}

export function* actionOverrides(spec: ActingSpec): Generator<ActionOverride> {
  for (const list of ['fields', 'checks'] as const) {
    for (const [index, check] of spec[list].entries()) {
      if (check.action) yield { place: `spec.${list}[${index}]`, check, action: check.action };
    }
  }
}

const knownActions = new WeakMap<object, readonly Action[]>();

/**
 * The actions that a rule can take, from the mildest to the strictest. The answer is cached,
 * because the proxy asks with each fetch.
 */
export function actionsOf(spec: ActingSpec): readonly Action[] {
  let actions = knownActions.get(spec);
  if (actions === undefined) {
    const overrides = new Set(actionOverrides(spec).map(({ action }) => action));
    actions = ACTIONS.filter((action) => action === spec.action || overrides.has(action));
    knownActions.set(spec, actions);
  }
  return actions;
}

/** Whether the rule, or one of its checks, does more than observe. */
export function enforces(spec: ActingSpec): boolean {
  return strictest(actionsOf(spec)) !== 'Observe';
}
