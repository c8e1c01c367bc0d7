/** The checks on a request's body that run before any schema is applied. */
import type { MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HttpError } from './http-error.ts';

const MAX_BODY_BYTES = 4 * 2 ** 20;

export const limitBody = bodyLimit({
  maxSize: MAX_BODY_BYTES,
  onError: () => {
    throw new HttpError(413, `a request may have ${MAX_BODY_BYTES} bytes at most`);
  },
});

export const requireJson: MiddlewareHandler = ({ req }, next) => {
  const hasBody = Number(req.header('content-length')) > 0 || req.header('transfer-encoding');
  const isJson = /^application\/json\b/i.test(req.header('content-type') ?? '');
  if (!hasBody || isJson) return next();
  throw new HttpError(415, 'send the body with Content-Type: application/json');
};
