/** The probes, the metrics and the status, where they share the console's port. */
import { unhealthy, type AdminSource } from '@kafka-gatekeeper/service';
import { Hono, type MiddlewareHandler } from 'hono';
import type { Access } from './access/access.ts';
import { HttpError } from './http/http-error.ts';

export const STATUS_PATHS = ['/healthz', '/readyz', '/status', '/metrics'];

export function statusRoutes(source: Required<AdminSource>, access: Access): Hono {
  const { registry } = source;
  // The metrics and the status name owners, topics and groups, as the API does.
  const guard: MiddlewareHandler = async (context, next) => {
    if (!access.metricsNeedLogin || (await access.identify(context))) return next();
    context.header('WWW-Authenticate', 'Bearer');
    throw new HttpError(
      401,
      'this needs a valid token as a bearer token. --admin-listen serves it on another port, with no login',
    );
  };
  return new Hono()
    .get('/healthz', (context) => {
      const reason = unhealthy(source, context.req.url);
      return context.text(`${reason ?? 'ok'}\n`, reason ? 503 : 200);
    })
    .get('/readyz', (context) => {
      const reason = source.unready();
      return context.text(`${reason ?? 'ok'}\n`, reason ? 503 : 200);
    })
    .get('/status', guard, (context) => context.json(source.status()))
    .get('/metrics', guard, async (context) =>
      context.text(await registry.metrics(), 200, { 'content-type': registry.contentType }),
    );
}
