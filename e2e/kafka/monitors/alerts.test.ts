import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findMonitoringTools } from '../../kubernetes/monitoring.ts';
import { run } from '../../src/index.ts';

test("promtool passes the tests of the monitors' alerts", async ({ skip }) => {
  skip(!findMonitoringTools(), 'Prometheus is not on PATH');
  const file = join(import.meta.dirname, 'alerts.promtool.yaml');
  expect((await run('promtool', ['test', 'rules', file])).stdout).toContain('SUCCESS');
});
