import type { ClusterContext } from '../cluster-context.ts';
import type { Router } from '../http/router.ts';
import type { Access } from './access.ts';
import * as routes from './routes.ts';

export function addAccessHandlers(
  router: Router,
  { journal }: ClusterContext,
  access: Access,
  grafanaUrl: URL | undefined,
): void {
  router.api(routes.getSession, async (context) => {
    const caller = await access.identify(context);
    const user = caller ? { name: caller.name, role: caller.role } : null;
    const { loginRequired, methods: loginMethods } = access;
    const mayView = user !== null || !loginRequired;
    const shownUrl = mayView && grafanaUrl ? grafanaUrl.href : null;
    const recordGrants = caller ? [...access.readerOf(caller).grants] : [];
    const session = { user, loginRequired, loginMethods, grafanaUrl: shownUrl, recordGrants };
    return context.json(session, 200);
  });

  router.api(routes.listChanges, (context) =>
    context.json({ ...journal.staleness(), changes: journal.changes.toReversed() }, 200),
  );

  router.api(routes.listReads, (context) =>
    context.json({ ...journal.staleness(), reads: journal.reads.toReversed() }, 200),
  );
}
