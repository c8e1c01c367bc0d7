import type { GatekeeperRule } from '@kafka-gatekeeper/crds';
import { parseRfc3339 } from '@kafka-gatekeeper/serde';
import { problemAt, type Problem } from './problem.ts';

export function* rollOutProblems({ spec }: GatekeeperRule): Generator<Problem> {
  for (const [index, { until }] of (spec.exemptions ?? []).entries()) {
    if (parseRfc3339(until) !== undefined) continue;
    const place = ['spec', 'exemptions', index, 'until'];
    yield problemAt(place, 'must be a time such as 2027-03-01T00:00:00Z');
  }
}
