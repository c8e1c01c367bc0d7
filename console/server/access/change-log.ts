import { randomUUID } from 'node:crypto';
import { messageOf } from '@kafka-gatekeeper/wire';
import type { MiddlewareHandler } from 'hono';
import type { Logger } from '@kafka-gatekeeper/service';
import type { ConsoleJournal } from '../journal/journal.ts';
import type { ApiEnv } from '../http/route.ts';
import { API_ROOT, neededRole } from './guard.ts';
import type { ErrorBody } from '../http/schemas.ts';

/** For admins alone, though it changes nothing. */
const PREVIEW = `${API_ROOT}/move-plans`;

function describeRequest(method: string, path: string): string {
  const finding = /\/audit\/findings\/(.+)\/acknowledge$/.exec(path)?.[1];
  return finding ? `Acknowledge the finding ${finding}` : `${method} ${path}`;
}

/** Records every change that an admin attempts, in the process's log and for the console. */
export function logChanges(
  journal: ConsoleJournal | undefined,
  parent: Logger,
): MiddlewareHandler<ApiEnv> {
  // No log level hides a change.
  const log = parent.child({}, { level: 'info' });
  return async (context, next) => {
    const { method, path } = context.req;
    await next();
    if (neededRole(method, path) !== 'admin' || path === PREVIEW) return;
    const { ok, status } = context.res;
    const error = ok ? undefined : ((await context.res.clone().json()) as ErrorBody).error;
    const description = (context.get('change') ?? describeRequest(method, path)).slice(0, 2000);
    const change = {
      id: randomUUID(),
      at: Date.now(),
      by: context.get('caller'),
      description,
      error,
    };
    log.info({ by: change.by, change: description, method, path, status, error }, 'change');
    if (!journal) return;
    const stored = journal.addChange(change).catch((cause: unknown) => {
      log.warn({ change: description, cause: messageOf(cause) }, 'a change is only in this log');
    });
    // With Kafka away, the caller should not wait a second time.
    if (ok && !journal.staleness().stale) await stored;
  };
}
