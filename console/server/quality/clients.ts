import { OTHER_LABEL } from '@kafka-gatekeeper/rules';
import type { StepRange } from './rolling-count.ts';
import type { FailingClient, QualityFilter } from './schemas.ts';
import type { QualityStore } from './store.ts';

const LISTED_CLIENTS = 500;

/** Each client's violations of each check, the most first. */
export function failingClientsOf(
  store: QualityStore,
  filter: QualityFilter,
  steps: StepRange,
): FailingClient[] {
  return [...store.clients.values()]
    .filter(({ clientId }) => clientId !== OTHER_LABEL)
    .filter(({ owner }) => owner === (filter.owner ?? owner))
    .filter(({ topic }) => topic === (filter.topic ?? topic))
    .map(({ count, ...name }) => ({ ...name, violations: count.total(steps) }))
    .filter(({ violations }) => violations > 0)
    .sort((a, b) => b.violations - a.violations)
    .slice(0, LISTED_CLIENTS);
}
