/** Refuses callers who lack the permission that a route declares. */
import type { Context } from 'hono';
import { HttpError } from '../http/http-error.ts';
import { ROLE_BY_PERMISSION } from '../http/permissions.ts';
import type { RouteDeclaration } from '../http/route.ts';
import type { RouteMiddleware } from '../http/router.ts';
import type { Access, Caller } from './access.ts';
import type { Reader } from './record-grants.ts';

export function requirePermission(route: RouteDeclaration, access: Access): RouteMiddleware {
  const role = ROLE_BY_PERMISSION[route.permission];
  return async (context, next) => {
    if (role === 'admin') {
      const admin = await requireAdmin(context, access);
      context.set('adminName', admin.name);
    } else if (route.permission === 'read-records') {
      const caller = await requireViewer(context, access);
      context.set('reader', requireReader(context, access, caller));
      context.set('recordAccess', access.recordAccess(context, caller));
    } else if (role === 'viewer' && route.monitoring) {
      await requireMonitoringLogin(context, access);
    } else if (role === 'viewer') {
      const caller = await requireViewer(context, access);
      if (route.permission === 'view-samples')
        context.set('recordAccess', access.recordAccess(context, caller));
    }
    await next();
  };
}

/**
 * Returns the caller, or undefined for an anonymous one. Throws 401 if a needed login is missing.
 */
async function requireViewer(context: Context, access: Access): Promise<Caller | undefined> {
  const caller = await access.identify(context);
  if (caller || !access.loginRequired) return caller;
  throw unauthorized(context, 'this needs a login, or a valid token as a bearer token');
}

function requireReader(context: Context, access: Access, caller: Caller | undefined): Reader {
  if (!caller && access.methods.length > 0)
    throw unauthorized(
      context,
      'reading records needs a login, or a valid token as a bearer token',
    );
  const reader = caller && access.readerOf(caller);
  if (!reader?.grants.length) {
    throw new HttpError(
      403,
      `${caller?.name ?? 'a caller with no login'} has no grant to read records. The auditor's --read-records gives one to a token or a group`,
    );
  }
  // Another site's page could not see the answer, but could fill the log in the caller's name.
  refuseCrossSite(context);
  return reader;
}

async function requireMonitoringLogin(context: Context, access: Access): Promise<void> {
  if (!access.metricsNeedLogin || (await access.identify(context))) return;
  throw unauthorized(
    context,
    'this needs a valid token as a bearer token. --admin-listen serves it on another port, with no login',
  );
}

async function requireAdmin(context: Context, access: Access): Promise<Caller> {
  const caller = await access.identify(context, { forChange: true });
  if (access.methods.length === 0) {
    throw new HttpError(
      403,
      'the auditor is read-only until login is set up, with --admin-token-file or --oidc-issuer',
    );
  }
  if (!caller)
    throw unauthorized(context, 'this needs a login, or the admin token as a bearer token');
  if (caller.role !== 'admin') throw new HttpError(403, `${caller.name} may only read`);
  refuseCrossSite(context);
  return caller;
}

function unauthorized(context: Context, message: string): HttpError {
  context.header('WWW-Authenticate', 'Bearer');
  return new HttpError(401, message);
}

/**
 * Throws 403 for a request that another site's page may have made with the console's cookie. Such a
 * page cannot add a header without a CORS preflight, which this server never grants, so a custom
 * header or a bearer token shows that the request is not forged.
 */
export function refuseCrossSite(context: Context): void {
  const site = context.req.header('sec-fetch-site') ?? 'same-origin';
  const hasBearerToken = /^Bearer /i.test(context.req.header('authorization') ?? '');
  const hasOwnHeader = context.req.header('x-requested-with') ?? hasBearerToken;
  if (site === 'same-origin' && hasOwnHeader) return;
  throw new HttpError(
    403,
    'this request does not come from the console. Scripts send a bearer token',
  );
}
