import { OpenAPIHono } from '@hono/zod-openapi';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { addAuditRoutes } from '../../src/http/audit-routes.ts';
import { showFindings, showVerdicts } from '../../src/terminal/index.ts';
import { viewOf } from '../../src/view/of-history.ts';
import { Script } from './script.ts';

const flags = { url: 'http://auditor', output: 'json' } as const;

beforeEach(() => {
  const script = new Script(10);
  script.position('commit', 10);
  script.rounds();
  const api = new OpenAPIHono<{ Variables: { caller: string } }>().basePath('/api/v1');
  addAuditRoutes(api as never, {
    freshness: () => ({ policies: 1, loaded: true, updatedAt: 1, stale: false }),
    partitions: () => [viewOf(script.history, 0)],
    findings: () => [],
    acknowledge: async () => undefined,
  });
  vi.stubGlobal('fetch', async (url: string) => api.request(url));
  vi.spyOn(console, 'log').mockImplementation(() => {});
});

afterEach(() => {
  vi.unstubAllGlobals();
  vi.restoreAllMocks();
});

test.for([showVerdicts, showFindings])(
  'a mistyped name is an error, and a clean one is not',
  async (show) => {
    expect(await show({ ...flags, topic: 'billing', group: 'warehouse' })).toBe(0);
    await expect(show({ ...flags, topic: 'biling' })).rejects.toThrow(
      '--topic "biling" is not an audited topic',
    );
    await expect(show({ ...flags, group: 'warehous' })).rejects.toThrow(
      '--group "warehous" has not been seen',
    );
  },
);
