import { OpenAPIHono } from '@hono/zod-openapi';
import { Hono } from 'hono';
import type { Logger } from 'pino';
import type { Registry } from 'prom-client';
import type { AuditView } from '../view/schemas.ts';
import { requireAdminToken, type ApiEnv } from './admin-token.ts';
import { addAuditRoutes } from './audit-routes.ts';

export interface AppParts {
  audit: AuditView;
  registry: Registry;
  log: Logger;
  adminTokenFile: string | undefined;
  /** The body of `GET /status`. */
  status(): object;
}

export function createApp(parts: AppParts): Hono {
  const api = new OpenAPIHono<ApiEnv>();
  api.use(requireAdminToken(parts.adminTokenFile));
  addAuditRoutes(api, parts.audit);

  const app = new Hono();
  app.get('/healthz', (context) => context.text('ok\n'));
  // Ready without Kafka too: the pages then say what is stale.
  app.get('/readyz', (context) => context.text('ok\n'));
  app.get('/status', (context) => context.json(parts.status()));
  app.get('/metrics', async (context) =>
    context.text(await parts.registry.metrics(), 200, {
      'content-type': parts.registry.contentType,
    }),
  );
  app.route('/api/v1', api);
  return app;
}
