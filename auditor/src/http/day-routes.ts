import { createRoute } from '@hono/zod-openapi';
import type { DailyHistory } from '../days/history.ts';
import { dayFilter, dayList } from '../days/schemas.ts';
import { json, refused, unavailable, type Api } from './api.ts';

const daysRoute = createRoute({
  method: 'get',
  path: '/audit/days',
  tags: ['Audit'],
  summary: 'The offsets and verdicts of each UTC day, for 13 months',
  request: { query: dayFilter },
  responses: { 200: json('The days that match', dayList), ...refused, ...unavailable },
});

export function addDayRoutes(api: Api, history: DailyHistory): void {
  api.openapi(daysRoute, async (context) =>
    context.json(await history.list(context.req.valid('query')), 200),
  );
}
