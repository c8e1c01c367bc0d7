import { randomUUID } from 'node:crypto';
import type { Logger } from '@kafka-gatekeeper/service';
import { messageOf } from '@kafka-gatekeeper/wire';
import { ROLE_BY_PERMISSION } from '../http/permissions.ts';
import type { RouteDeclaration } from '../http/route.ts';
import type { RouteMiddleware } from '../http/router.ts';
import type { ErrorBody } from '../http/schemas.ts';
import type { ConsoleJournal } from '../journal/journal.ts';

const MAX_DESCRIPTION_LENGTH = 2000;

/**
 * Returns middleware that records each change that an admin attempts, in the process's log and, if
 * `journal` is given, in the console's journal topic.
 */
export function logChanges(
  route: RouteDeclaration,
  journal: ConsoleJournal | undefined,
  parentLog: Logger,
): RouteMiddleware {
  const { permission, changeLog } = route;
  if (ROLE_BY_PERMISSION[permission] !== 'admin' || changeLog === false)
    return (_context, next) => next();

  // A change is logged whatever --log-level says.
  const log = parentLog.child({}, { level: 'info' });
  return async (context, next) => {
    const { method, path } = context.req;
    context.set('change', changeLog?.(context.req.param()));
    await next();

    const { ok, status } = context.res;
    const error = ok ? undefined : ((await context.res.clone().json()) as ErrorBody).error;
    const sentence = context.get('change') ?? `${method} ${path}`;
    const description = sentence.slice(0, MAX_DESCRIPTION_LENGTH);
    const by = context.get('adminName');
    log.info({ by, change: description, method, path, status, error }, 'change');
    if (!journal) return;

    const id = context.get('changeId') ?? randomUUID();
    const change = { id, at: Date.now(), by, description, error };
    const stored = journal.addChange(change).catch((cause: unknown) => {
      log.warn({ change: description, cause: messageOf(cause) }, 'a change is only in this log');
    });
    // The response waits for the journal write only if Kafka seems to be up. A failed change may
    // already have waited for one timeout.
    if (ok && !journal.staleness().stale) await stored;
  };
}
