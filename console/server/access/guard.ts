/** Decides who may call what. A route needs no declaration: all but reading is for admins. */
import type { Context, MiddlewareHandler } from 'hono';
import type { Access } from './access.ts';
import { HttpError } from '../http/http-error.ts';
import type { ApiEnv } from '../http/route.ts';

export const API_ROOT = '/api/v1';

export function neededRole(method: string, path: string): 'anybody' | 'viewer' | 'admin' {
  if (['GET', 'HEAD'].includes(method)) {
    return [`${API_ROOT}/session`, `${API_ROOT}/openapi.json`].includes(path)
      ? 'anybody'
      : 'viewer';
  }
  return path === `${API_ROOT}/playground` ? 'viewer' : 'admin';
}

/**
 * A browser sends its cookies for other sites' pages too. Those cannot add a header without a
 * preflight, which this server never grants.
 */
export function refuseCrossSite(context: Context): void {
  const site = context.req.header('sec-fetch-site') ?? 'same-origin';
  const marked =
    context.req.header('x-requested-with') ??
    /^Bearer /i.exec(context.req.header('authorization') ?? '');
  if (site !== 'same-origin' || !marked) {
    throw new HttpError(
      403,
      'this request does not come from the console. Scripts send a bearer token',
    );
  }
}

export function guard(access: Access): MiddlewareHandler<ApiEnv> {
  return async (context, next) => {
    const { method, path } = context.req;
    const needed = neededRole(method, path);
    const identity = await access.identify(context, { forChange: needed === 'admin' });
    context.set('identity', identity);
    if (needed === 'admin' && access.methods.length === 0) {
      throw new HttpError(
        403,
        'the auditor is read-only until login is set up, with --admin-token-file or --oidc-issuer',
      );
    }
    if (!identity && (needed === 'admin' || (needed === 'viewer' && access.loginRequired))) {
      context.header('WWW-Authenticate', 'Bearer');
      throw new HttpError(
        401,
        `this needs a login, or ${needed === 'admin' ? 'the admin' : 'a valid'} token as a bearer token`,
      );
    }
    if (needed === 'admin') {
      if (identity!.role !== 'admin') throw new HttpError(403, `${identity!.name} may only read`);
      refuseCrossSite(context);
      context.set('caller', identity!.name);
    }
    await next();
  };
}
