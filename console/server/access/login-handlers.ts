/** Logging in and out, for browsers. Scripts send a bearer token with each request instead. */
import type { Logger } from '@kafka-gatekeeper/service';
import { messageOf } from '@kafka-gatekeeper/wire';
import type { Context } from 'hono';
import { HttpError } from '../http/http-error.ts';
import { limitBody } from '../http/request-body.ts';
import type { Router } from '../http/router.ts';
import type { Access } from './access.ts';
import { refuseCrossSite } from './guard.ts';
import * as routes from './routes.ts';
import { tokenLogin } from './schemas.ts';

/**
 * Returns `next` if it is a path on the console, or else "/", so no login leads to another site.
 */
export function localPath(next = '/'): string {
  const url = URL.parse(next, 'http://console');
  const isLocal = url?.origin === 'http://console' && !url.pathname.startsWith('//');
  return isLocal ? url.pathname + url.search : '/';
}

export function addLoginHandlers(router: Router, access: Access, log: Logger): void {
  const showFailure = (context: Context, error: unknown): Response => {
    const { error_description: detail } = Object(error) as { error_description?: string };
    const cause = detail ?? messageOf(error);
    log.warn({ cause }, 'a login failed');
    return context.redirect(`/sign-in?error=${encodeURIComponent(cause.toWellFormed())}`);
  };

  router.use('/auth/*', limitBody);

  router.plain(routes.logInWithToken, async (context) => {
    refuseCrossSite(context);
    const body: unknown = await context.req.json().catch(() => null);
    const { data: login } = tokenLogin.safeParse(body);
    if (!login) throw new HttpError(400, 'send the token as {"token":"…"}', 'token');
    const user = await access.logInWithToken(context, login.token);
    log.info({ user: user.name, role: user.role }, 'login');
    return context.json(user);
  });

  router.plain(routes.logOut, async (context) => {
    refuseCrossSite(context);
    await access.logOut(context);
    return context.json({});
  });

  router.plain(routes.beginOidcLogin, async (context) => {
    const { next } = routes.beginOidcLogin.request.query.parse(context.req.query());
    try {
      return context.redirect(await access.beginOidc(context, localPath(next)));
    } catch (error) {
      const cause = `cannot use the identity provider: ${messageOf(error)}`;
      return showFailure(context, new Error(cause));
    }
  });

  router.plain(routes.finishOidcLogin, async (context) => {
    try {
      const { user, next } = await access.finishOidc(context);
      log.info({ user: user.name, role: user.role }, 'login');
      return context.redirect(next);
    } catch (error) {
      return showFailure(context, error);
    }
  });
}
