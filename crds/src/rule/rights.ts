/** The parts of a rule that need a right of their own on Kubernetes. */
import type { GatekeeperRuleSpec } from '../gatekeeper-rule.ts';
import { actionOverrides } from './actions.ts';
import type { Monitor } from './monitors.ts';

export type RuleRight = 'Enforce' | 'DeadLetter' | 'Samples';

/** Whether a monitor's figures come from the values of a field, as samples do. */
export function showsValues({ sum, outlier }: Monitor): boolean {
  return sum !== undefined || outlier !== undefined;
}

/** A copy of the spec, less whatever needs one of the rights. */
export function specWithout(
  rights: readonly RuleRight[],
  original: GatekeeperRuleSpec,
): GatekeeperRuleSpec {
  const spec = structuredClone(original);
  if (rights.includes('Enforce')) {
    spec.action = 'Observe';
    for (const { check } of actionOverrides(spec)) delete check.action;
  }
  if (rights.includes('DeadLetter')) delete spec.deadLetter;
  if (rights.includes('Samples')) {
    delete spec.samples;
    spec.monitors = spec.monitors?.filter((monitor) => !showsValues(monitor));
    if (!spec.monitors?.length) delete spec.monitors;
  }
  return spec;
}
