import { OpenAPIHono } from '@hono/zod-openapi';
import { messageOf } from '@kafka-gatekeeper/wire';
import { Hono, type MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import { secureHeaders } from 'hono/secure-headers';
import type { AdminSource, Logger } from '@kafka-gatekeeper/service';
import type { Access } from './access/access.ts';
import type { ConsoleServices } from './cluster-context.ts';
import type { DayHistory, AuditView, UnauditedGroup } from '@kafka-gatekeeper/ledger/view';
import type { LiveRules } from '@kafka-gatekeeper/rules/live';
import { HttpError } from './http/http-error.ts';
import { addAccessRoutes } from './access/routes.ts';
import { addAdminRoutes } from './cluster/admin-routes.ts';
import type { Api, ApiEnv } from './http/route.ts';
import { addAuditRoutes } from './audit/routes.ts';
import { logChanges } from './access/change-log.ts';
import { addClusterRoutes } from './cluster/routes.ts';
import { addDayRoutes } from './audit/day-routes.ts';
import { API_ROOT, guard } from './access/guard.ts';
import { loginRoutes } from './access/login-handlers.ts';
import { addMoveRoutes } from './cluster/moves/routes.ts';
import { addOpenApiRoute } from './http/openapi.ts';
import { staleWhenKafkaIsDown } from './audit/stale-when-down.ts';
import { addQualityRoutes } from './quality/routes.ts';
import { addRuleRoutes } from './rules/routes.ts';
import { STATUS_PATHS, statusRoutes } from './status-routes.ts';

export interface AppParts {
  audit: AuditView;
  unaudited: () => readonly UnauditedGroup[];
  history: DayHistory;
  rules: LiveRules;
  services: ConsoleServices;
  access: Access;
  log: Logger;
  grafanaUrl: URL | undefined;
  /** The console's pages. Without them, the audit's routes are the whole API. */
  pages: Hono | undefined;
  /** Undefined where the probes, the metrics and the status have a port of their own. */
  status: Required<AdminSource> | undefined;
}

const MAX_BODY_BYTES = 4 * 2 ** 20;

const limitBody = bodyLimit({
  maxSize: MAX_BODY_BYTES,
  onError: () => {
    throw new HttpError(413, `a request may have ${MAX_BODY_BYTES} bytes at most`);
  },
});

const requireJson: MiddlewareHandler = ({ req }, next) => {
  const hasBody = Number(req.header('content-length')) > 0 || req.header('transfer-encoding');
  if (!hasBody || /^application\/json\b/i.test(req.header('content-type') ?? '')) return next();
  throw new HttpError(415, 'send the body with Content-Type: application/json');
};

// The UI library writes its theme into style elements. Scripts get no such licence.
const browserRules = secureHeaders({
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

function createApi(parts: AppParts): Api {
  const { audit, unaudited, history, rules, services, access, log, grafanaUrl, pages } = parts;
  const api = new OpenAPIHono<ApiEnv>({
    defaultHook(result) {
      if (result.success) return;
      const { path, message } = result.error.issues[0]!;
      const field = path.join('.') || undefined;
      throw new HttpError(400, field ? `${field}: ${message}` : message, field);
    },
  }).basePath(API_ROOT);
  const { journal, quality, view, admin, mover } = services;
  api.use(async (context, next) => {
    context.header('Cache-Control', 'no-store');
    await next();
  });
  api.use(guard(access), logChanges(pages && journal, log), limitBody, requireJson);
  addAuditRoutes(api, staleWhenKafkaIsDown(audit, journal), unaudited);
  addDayRoutes(api, history);
  if (pages) {
    addAccessRoutes(api, access, journal, grafanaUrl);
    addQualityRoutes(api, quality, access);
    addRuleRoutes(api, rules);
    addClusterRoutes(api, view);
    addAdminRoutes(api, admin, view);
    addMoveRoutes(api, mover, view, journal);
  }
  addOpenApiRoute(api);
  return api;
}

export function createApp(parts: AppParts): Hono {
  const { status, access, log, pages } = parts;
  const app = new Hono();
  app.use((context, next) => {
    access.checkHost(context.req.header('host'));
    return next();
  });
  if (status) app.route('/', statusRoutes(status, access));
  // The console's page would otherwise answer these with 200, and a probe would take that for health.
  app.on('GET', STATUS_PATHS, ({ req }) => {
    throw new HttpError(404, `${req.path} is served on the port of --admin-listen`);
  });

  app.use(browserRules);
  app.route('/', createApi(parts));
  app.all('/api/*', (context) => context.notFound());
  if (pages)
    app.use('/auth/*', limitBody).route('/auth', loginRoutes(access, log)).route('/', pages);

  app.notFound((context) => {
    const { method, path } = context.req;
    return context.json(
      { error: `there is no ${method} ${path}. See ${API_ROOT}/openapi.json` },
      404,
    );
  });
  app.onError((error, context) => {
    if (error instanceof HttpError)
      return context.json({ error: error.message, field: error.field }, error.status);
    if (error instanceof HTTPException) return context.json({ error: error.message }, error.status);
    log.error(
      { path: context.req.path, cause: messageOf(error), stack: error.stack },
      'a request failed',
    );
    return context.json({ error: "something went wrong. The auditor's log has the cause" }, 500);
  });
  return app;
}
