/**
 * Builds the console's router from all its routes. A request takes the first route that matches.
 */
import type { AdminSource, Logger } from '@kafka-gatekeeper/service';
import { secureHeaders } from 'hono/secure-headers';
import type { Access } from './access/access.ts';
import { logChanges } from './access/change-log.ts';
import { requirePermission } from './access/guard.ts';
import { addAccessHandlers } from './access/handlers.ts';
import { addLoginHandlers } from './access/login-handlers.ts';
import { addAuditHandlers } from './audit/handlers.ts';
import type { ClusterContext } from './cluster-context.ts';
import { addAdminHandlers } from './cluster/admin-handlers.ts';
import { addClusterHandlers } from './cluster/handlers.ts';
import { addMoveHandlers } from './cluster/moves/handlers.ts';
import { getOpenApiDocument } from './http/openapi-route.ts';
import { API_ROOT, type RouteDeclaration } from './http/route.ts';
import { Router } from './http/router.ts';
import { addLetterHandlers } from './letters/handlers.ts';
import { addMonitorHandlers } from './monitors/handlers.ts';
import { addQualityHandlers } from './quality/handlers.ts';
import { addRecordHandlers } from './records/handlers.ts';
import { addReportHandlers } from './report/handlers.ts';
import { addRewindHandlers } from './rewind/handlers.ts';
import { addRuleHandlers } from './rules/handlers.ts';
import { addStatusRoutes, refuseStatusRoutes } from './status-routes.ts';
import { addTrialHandlers } from './trials/handlers.ts';
import { addWebPages, type WebFiles } from './web-pages.ts';

export interface AppParts {
  cluster: ClusterContext;
  access: Access;
  log: Logger;
  grafanaUrl: URL | undefined;
  /** The web app's files. Undefined with --no-console: the API then has only audit and monitors. */
  webFiles: WebFiles | undefined;
  /** Undefined if the probes, the metrics and the status have a port of their own. */
  status: Required<AdminSource> | undefined;
}

/**
 * The permission needed to get a 404 from the API, where the first matching entry applies. A caller
 * without a login thus gets 401 whether or not the route exists.
 */
const UNSERVED_API_CALLS: RouteDeclaration[] = [
  { method: 'get', path: '/session', permission: 'public' },
  { method: 'get', path: '/*', permission: 'view' },
  { method: 'all', path: '/playground', permission: 'view' },
  { method: 'all', path: '/move-plans', permission: 'administer', changeLog: false },
  { method: 'all', path: '/*', permission: 'administer' },
];

// Inline styles are allowed, because Mantine writes its theme into style elements.
const browserSecurityHeaders = secureHeaders({
  strictTransportSecurity: false,
  xFrameOptions: 'DENY',
  contentSecurityPolicy: {
    defaultSrc: ["'self'"],
    styleSrc: ["'self'", "'unsafe-inline'"],
    imgSrc: ["'self'", 'data:'],
    objectSrc: ["'none'"],
    baseUri: ["'none'"],
    frameAncestors: ["'none'"],
  },
});

export function createApp(parts: AppParts): Router {
  const { cluster, access, log, webFiles, status } = parts;
  const journal = webFiles ? cluster.journal : undefined;
  const router = new Router(
    (route) => [requirePermission(route, access), logChanges(route, journal, log)],
    log,
  );

  router.use('*', (context, next) => {
    access.checkHost(context.req.header('host'));
    return next();
  });
  if (status) addStatusRoutes(router, status);
  else refuseStatusRoutes(router);

  router.use('*', browserSecurityHeaders);
  addApi(router, parts);
  if (webFiles) {
    addLoginHandlers(router, access, log);
    addWebPages(router, webFiles);
  }
  return router;
}

function addApi(router: Router, { cluster, access, grafanaUrl, webFiles }: AppParts): void {
  router.use(`${API_ROOT}/*`, (context, next) => {
    context.header('Cache-Control', 'no-store');
    return next();
  });

  addAuditHandlers(router, cluster);
  addReportHandlers(router, cluster);
  addRewindHandlers(router, cluster);
  addMonitorHandlers(router, cluster);
  if (webFiles) {
    addAccessHandlers(router, cluster, access, grafanaUrl);
    addQualityHandlers(router, cluster);
    addRuleHandlers(router, cluster);
    addRecordHandlers(router, cluster);
    addTrialHandlers(router, cluster);
    addLetterHandlers(router, cluster);
    addClusterHandlers(router, cluster);
    addAdminHandlers(router, cluster);
    addMoveHandlers(router, cluster);
  }

  let document: object | undefined;
  router.api(getOpenApiDocument, (context) => {
    document ??= router.describeApi();
    return context.json(document);
  });

  for (const route of UNSERVED_API_CALLS) router.apiNotFound(route);
  // Any other path under /api, such as /api/v2, gets a 404 instead of the web app's page.
  router.plain({ method: 'all', path: '/api/*', permission: 'public' }, (context) =>
    context.notFound(),
  );
}
