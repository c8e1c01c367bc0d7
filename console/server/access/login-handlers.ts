/** Logging in and out, for browsers. Scripts send a bearer token with each request. */
import { messageOf } from '@kafka-gatekeeper/wire';
import { Hono, type Context } from 'hono';
import type { Logger } from '@kafka-gatekeeper/service';
import { z } from 'zod';
import type { Access } from './access.ts';
import { HttpError } from '../http/http-error.ts';
import { refuseCrossSite } from './guard.ts';

/** Only a page of this console, so that a link cannot send people elsewhere after their login. */
export function localPath(next = '/'): string {
  const url = URL.parse(next, 'http://console');
  return url?.origin === 'http://console' && !url.pathname.startsWith('//')
    ? url.pathname + url.search
    : '/';
}

export function loginRoutes(access: Access, log: Logger): Hono {
  const routes = new Hono();
  const failed = (context: Context, error: unknown): Response => {
    const { error_description: detail } = Object(error) as { error_description?: string };
    const cause = detail ?? messageOf(error);
    log.warn({ cause }, 'a login failed');
    return context.redirect(`/sign-in?error=${encodeURIComponent(cause.toWellFormed())}`);
  };

  routes.post('/token', async (context) => {
    refuseCrossSite(context);
    const { data } = z
      .object({ token: z.string() })
      .safeParse(await context.req.json().catch(() => null));
    if (!data) throw new HttpError(400, 'send the token as {"token":"…"}', 'token');
    const user = await access.logInWithToken(context, data.token);
    log.info({ user: user.name, role: user.role }, 'login');
    return context.json(user);
  });

  routes.post('/logout', async (context) => {
    refuseCrossSite(context);
    await access.logOut(context);
    return context.json({});
  });

  routes.get('/login', async (context) => {
    try {
      return context.redirect(
        await access.beginOidc(context, localPath(context.req.query('next'))),
      );
    } catch (error) {
      return failed(context, new Error(`cannot use the identity provider: ${messageOf(error)}`));
    }
  });

  routes.get('/callback', async (context) => {
    try {
      const { user, next } = await access.finishOidc(context);
      log.info({ user: user.name, role: user.role }, 'login');
      return context.redirect(next);
    } catch (error) {
      return failed(context, error);
    }
  });
  return routes;
}
