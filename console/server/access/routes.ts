import { createRoute } from '@hono/zod-openapi';
import type { Access } from './access.ts';
import { sessionInfo } from './schemas.ts';
import type { ConsoleJournal } from '../journal/journal.ts';
import { changeList } from '../journal/schemas.ts';
import { json, type Api } from '../http/route.ts';

const tags = ['Access'];

const sessionRoute = createRoute({
  method: 'get',
  path: '/session',
  tags,
  summary: 'Who is calling, and how to log in',
  responses: { 200: json('The caller', sessionInfo) },
});

const changesRoute = createRoute({
  method: 'get',
  path: '/changes',
  tags,
  summary: 'Who changed what',
  responses: { 200: json('The last 1,000 changes, newest first', changeList) },
});

export function addAccessRoutes(
  api: Api,
  access: Access,
  journal: ConsoleJournal,
  grafanaUrl: URL | undefined,
): void {
  api.openapi(sessionRoute, (context) => {
    const caller = context.get('identity');
    const user = caller ? { name: caller.name, role: caller.role } : null;
    const { loginRequired, methods: loginMethods } = access;
    const grafana = user || !loginRequired ? grafanaUrl?.href : undefined;
    return context.json({ user, loginRequired, loginMethods, grafanaUrl: grafana ?? null }, 200);
  });

  api.openapi(changesRoute, (context) =>
    context.json({ ...journal.staleness(), changes: journal.changes.toReversed() }, 200),
  );
}
