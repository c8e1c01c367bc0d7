/**
 * The only way to add a route. The Hono app is private, so no route can be served without a
 * declared permission and the checks that go with it.
 */
import { OpenAPIHono, type RouteHandler } from '@hono/zod-openapi';
import type { Logger } from '@kafka-gatekeeper/service';
import { messageOf } from '@kafka-gatekeeper/wire';
import type { Context, Handler, MiddlewareHandler } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { Reader } from '../access/record-grants.ts';
import { HttpError } from './http-error.ts';
import { openApiDocument, openApiOperation } from './openapi.ts';
import { ROLE_BY_PERMISSION, type RecordAccess } from './permissions.ts';
import { plainIssue } from './plain-issue.ts';
import { limitBody, requireJson } from './request-body.ts';
import { API_ROOT, type JsonRoute, type RouteDeclaration } from './route.ts';

export interface RequestEnv {
  Variables: {
    /** The caller's name. `requirePermission` sets it on routes that need an admin. */
    adminName: string;
    /** Whose samples the caller may see. `requirePermission` sets it on `view-samples` routes. */
    recordAccess: RecordAccess;
    /** The caller's grants. `requirePermission` sets it on `read-records` routes. */
    reader: Reader;
    /** A handler sets it to describe its change, as a sentence for the change log. */
    change: string | undefined;
    /** Set by a handler whose change can be sent twice. Changes with one id are listed once. */
    changeId: string | undefined;
  };
}

export type RouteMiddleware = MiddlewareHandler<RequestEnv>;

export class Router {
  /** Every route with its full path, in the order in which requests are matched. */
  readonly routes: RouteDeclaration[] = [];
  readonly #enforce: (route: RouteDeclaration) => RouteMiddleware[];
  readonly #app = new OpenAPIHono<RequestEnv>({
    defaultHook(validation) {
      if (validation.success) return;
      const issue = validation.error.issues[0]!;
      const message = plainIssue(issue);
      const field = issue.path.join('.') || undefined;
      throw new HttpError(400, field ? `${field}: ${message}` : message, field);
    },
  });

  readonly fetch = this.#app.fetch;

  /** `enforce` returns the middleware that refuses callers who lack a route's permission. */
  constructor(enforce: (route: RouteDeclaration) => RouteMiddleware[], log: Logger) {
    this.#enforce = enforce;
    this.#app.notFound((context) => {
      const { method, path } = context.req;
      const error = `there is no ${method} ${path}. See ${API_ROOT}/openapi.json`;
      return context.json({ error }, 404);
    });
    this.#app.onError((error, context) => errorResponse(error, context, log));
  }

  /** Adds headers or limits to the routes under `path` that are added after this call. */
  use(path: string, middleware: RouteMiddleware): void {
    this.#app.use(path, middleware);
  }

  /** Adds a route under `API_ROOT`. Its schemas validate requests and fill the OpenAPI document. */
  api<Route extends JsonRoute>(route: Route, handler: RouteHandler<Route, RequestEnv>): void {
    const middleware = this.#declareInApi(route);
    // The cast is safe: this method's signature has matched the handler to the route, but
    // `openApiOperation` loses the route's literal types.
    this.#app.openapi({ ...openApiOperation(route), middleware }, handler as never);
  }

  /** Adds a route under `API_ROOT` that checks the permission and then answers 404. */
  apiNotFound(route: RouteDeclaration): void {
    const middleware = this.#declareInApi(route);
    this.#add(route.method, API_ROOT + route.path, [
      ...middleware,
      (context) => context.notFound(),
    ]);
  }

  /** Adds a route outside the API, such as a page, a probe or a step of the login. */
  plain(route: RouteDeclaration, handler: Handler<RequestEnv>): void {
    this.#add(route.method, route.path, [...this.#declare(route), handler]);
  }

  describeApi(): object {
    return openApiDocument(this.#app);
  }

  #add(method: string, path: string, handlers: Handler<RequestEnv>[]): void {
    for (const handler of handlers) this.#app.on(method, path, handler);
  }

  /** Returns an API route's middleware. The permission is checked before the body is read. */
  #declareInApi(route: RouteDeclaration): RouteMiddleware[] {
    return [...this.#declare({ ...route, path: API_ROOT + route.path }), limitBody, requireJson];
  }

  #declare(route: RouteDeclaration): RouteMiddleware[] {
    if (!Object.hasOwn(ROLE_BY_PERMISSION, route.permission)) {
      const known = Object.keys(ROLE_BY_PERMISSION).join(', ');
      throw new Error(
        `the route ${route.method.toUpperCase()} ${route.path} declares no permission. Give it one of: ${known}`,
      );
    }
    this.routes.push(route);
    return this.#enforce(route);
  }
}

function errorResponse(error: Error, context: Context, log: Logger): Response {
  if (error instanceof HttpError)
    return context.json({ error: error.message, field: error.field }, error.status);
  if (error instanceof HTTPException) return context.json({ error: error.message }, error.status);
  log.error(
    { path: context.req.path, cause: messageOf(error), stack: error.stack },
    'a request failed',
  );
  return context.json({ error: "something went wrong. The auditor's log has the cause" }, 500);
}
