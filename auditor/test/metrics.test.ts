import { Registry } from 'prom-client';
import { expect, test } from 'vitest';
import { registerViewMetrics } from '../src/view/metrics.ts';
import type { AuditView } from '../../packages/ledger/src/view/schemas.ts';
import { groupView, partitionView } from './views.ts';

test('the metrics count what the earlier method judged apart, and the withheld records', async () => {
  const text = '0-10 complete earlier-method, 10-12 skipped seek, 12-15 complete';
  const groups = [groupView('w', text, { withheld: 2 })];
  const view: Partial<AuditView> = {
    freshness: () => ({ policies: 1, loaded: true, updatedAt: 1, stale: false }),
    partitions: () => [partitionView(groups), partitionView(groups, { partition: 1 })],
    findings: () => [],
  };
  const registry = new Registry();
  registerViewMetrics(registry, view as AuditView);

  const labels = 'policy="finops/billing",owner="finops",topic="billing",group="w"';
  const lines = (await registry.metrics()).split('\n');
  expect(lines.filter((line) => line.includes(labels) && !line.endsWith(' 0'))).toEqual([
    `kafka_gatekeeper_audit_offsets{${labels},verdict="complete"} 6`,
    `kafka_gatekeeper_audit_offsets{${labels},verdict="earlier-method"} 20`,
    `kafka_gatekeeper_audit_offsets{${labels},verdict="skipped"} 4`,
    `kafka_gatekeeper_audit_withheld_records{${labels}} 4`,
  ]);
});
