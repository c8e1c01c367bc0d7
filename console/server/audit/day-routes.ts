import { createRoute } from '@hono/zod-openapi';
import { dayFilter, dayList, type DayHistory } from '@kafka-gatekeeper/ledger/view';
import { messageOf } from '@kafka-gatekeeper/wire';
import { HttpError } from '../http/http-error.ts';
import { json, refused, unavailable, type Api } from '../http/route.ts';

const daysRoute = createRoute({
  method: 'get',
  path: '/audit/days',
  tags: ['Audit'],
  summary: 'The offsets and verdicts of each UTC day, for 13 months',
  request: { query: dayFilter },
  responses: { 200: json('The days that match', dayList), ...refused, ...unavailable },
});

export function addDayRoutes(api: Api, history: DayHistory): void {
  api.openapi(daysRoute, async (context) => {
    try {
      return context.json(await history.list(context.req.valid('query')), 200);
    } catch (error) {
      if (error instanceof RangeError) throw new HttpError(400, error.message, 'from');
      throw new HttpError(503, messageOf(error));
    }
  });
}
