import { createHash, timingSafeEqual } from 'node:crypto';
import { readSecret } from '@kafka-gatekeeper/wire';
import type { MiddlewareHandler } from 'hono';

export interface ApiEnv {
  Variables: {
    /** Who makes a change, for the log and for acknowledgements. */
    caller: string;
  };
}

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/** Guards every change. The file is read each time, so the token rotates with no restart. */
export function requireAdminToken(file: string | undefined): MiddlewareHandler<ApiEnv> {
  return async (context, next) => {
    if (['GET', 'HEAD'].includes(context.req.method)) return next();
    if (file === undefined) {
      return context.json({ error: 'the auditor is read-only: it has no --admin-token-file' }, 403);
    }
    const token = /^Bearer (.+)$/i.exec(context.req.header('authorization') ?? '')?.[1];
    if (token === undefined || !timingSafeEqual(digest(token), digest(readSecret(file)))) {
      context.header('WWW-Authenticate', 'Bearer');
      return context.json({ error: 'this needs the admin token, as a bearer token' }, 401);
    }
    context.set('caller', 'admin token');
    return next();
  };
}
