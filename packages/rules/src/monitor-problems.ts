import type { GatekeeperRule } from '@kafka-gatekeeper/crds';
import { problemAt, type Problem } from './problem.ts';

const KINDS = ['freshness', 'volume', 'sum', 'unique', 'outlier'] as const;

export function* monitorProblems({ spec }: GatekeeperRule): Generator<Problem> {
  for (const [index, monitor] of (spec.monitors ?? []).entries()) {
    if (KINDS.filter((kind) => monitor[kind]).length === 1) continue;
    yield problemAt(['spec', 'monitors', index], `set one of ${KINDS.join(', ')}`);
  }
}
