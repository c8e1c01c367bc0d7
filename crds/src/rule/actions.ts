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

/** A field or check that has an action of its own. */
export interface ActionOverride {
  /** Where the check is, such as `spec.checks[2]`. */
  readonly place: string;
  readonly check: { readonly name: string; action?: Action };
  readonly action: Action;
}

/**
 * Finds the fields and checks that have an action of their own. It searches at any depth, so that a
 * new place for fields cannot get round the Enforce grant.
 */
export function* actionOverrides(part: object, place = 'spec'): Generator<ActionOverride> {
  for (const [key, value] of Object.entries(part) as [string, unknown][]) {
    if (typeof value !== 'object' || value === null) continue;
    if (!Array.isArray(value)) {
      yield* actionOverrides(value, `${place}.${key}`);
    } else if (key === 'fields' || key === 'checks') {
      for (const [index, check] of (value as ActionOverride['check'][]).entries()) {
        if (check.action) yield { place: `${place}.${key}[${index}]`, check, action: check.action };
      }
    }
  }
}

const knownActions = new WeakMap<object, readonly Action[]>();

/**
 * The actions that a rule can take, from the mildest to the strictest. The answer is cached,
 * because the proxy asks with each fetch.
 */
export function actionsOf(spec: { readonly action: Action }): readonly Action[] {
  let actions = knownActions.get(spec);
  if (actions === undefined) {
    const overrides = new Set(actionOverrides(spec).map(({ action }) => action));
    actions = ACTIONS.filter((action) => action === spec.action || overrides.has(action));
    knownActions.set(spec, actions);
  }
  return actions;
}

/** Whether the rule, or one of its checks, does more than observe. */
export function enforces(spec: { readonly action: Action }): boolean {
  return strictest(actionsOf(spec)) !== 'Observe';
}
