/**
 * The health probes, metrics and status, which use the console's port if --admin-listen is unset.
 */
import { unhealthy, type AdminSource } from '@kafka-gatekeeper/service';
import type { Context } from 'hono';
import { HttpError } from './http/http-error.ts';
import type { Router } from './http/router.ts';

export function addStatusRoutes(router: Router, source: Required<AdminSource>): void {
  const { registry } = source;
  const probeResponse = (context: Context, failure: string | undefined): Response =>
    context.text(`${failure ?? 'ok'}\n`, failure ? 503 : 200);

  router.plain({ method: 'get', path: '/healthz', permission: 'public' }, (context) =>
    probeResponse(context, unhealthy(source, context.req.url)),
  );
  router.plain({ method: 'get', path: '/readyz', permission: 'public' }, (context) =>
    probeResponse(context, source.unready()),
  );

  // The status and the metrics name owners, topics and groups, so they are not public.
  const forMonitoring = { method: 'get', permission: 'view', monitoring: true } as const;
  router.plain({ ...forMonitoring, path: '/status' }, (context) => context.json(source.status()));
  router.plain({ ...forMonitoring, path: '/metrics' }, async (context) =>
    context.text(await registry.metrics(), 200, { 'content-type': registry.contentType }),
  );
}

/**
 * Answers 404 on the paths that belong on the admin port. The web app would answer them with 200,
 * and a probe sent to the wrong port would then always pass.
 */
export function refuseStatusRoutes(router: Router): void {
  for (const path of ['/healthz', '/readyz', '/status', '/metrics']) {
    router.plain({ method: 'get', path, permission: 'public' }, () => {
      throw new HttpError(404, `${path} is served on the port of --admin-listen`);
    });
  }
}
