import { createRoute, z } from '@hono/zod-openapi';
import type { ClusterView } from '../cluster-view.ts';
import type { ConsoleJournal } from '../../journal/journal.ts';
import type { Mover } from './mover.ts';
import { planMove } from './planner.ts';
import { progressOf } from './progress.ts';
import {
  moveGoal,
  moveDetail,
  moveList,
  newMove,
  movePlan,
  throttleRate,
  type MoveDetail,
  type StoredMove,
} from './schemas.ts';
import {
  conflict,
  json,
  jsonBody,
  notFound,
  refused,
  unavailable,
  type Api,
} from '../../http/route.ts';

const tags = ['Moves'];
const params = z.object({ id: z.string() });
const changed = {
  200: json('The move as it now stands', moveDetail),
  ...notFound,
  ...conflict,
  ...unavailable,
};

const planRoute = createRoute({
  method: 'post',
  path: '/move-plans',
  tags,
  summary: 'Preview a move: drain brokers, even out the load, or place partitions by hand',
  request: { body: jsonBody(moveGoal) },
  responses: {
    200: json('What would move. Nothing has changed', movePlan),
    ...refused,
    ...unavailable,
  },
});

const startRoute = createRoute({
  method: 'post',
  path: '/moves',
  tags,
  summary: 'Start moving partitions',
  request: { body: jsonBody(newMove) },
  responses: {
    201: json('The move has begun', moveDetail),
    ...refused,
    ...conflict,
    ...unavailable,
  },
});

const listRoute = createRoute({
  method: 'get',
  path: '/moves',
  tags,
  summary: 'The present move and the last ones',
  responses: { 200: json('Newest first', moveList), ...unavailable },
});

const detailRoute = createRoute({
  method: 'get',
  path: '/moves/{id}',
  tags,
  summary: 'The progress of a move',
  request: { params },
  responses: { 200: json('The move', moveDetail), ...notFound, ...unavailable },
});

const throttleRoute = createRoute({
  method: 'patch',
  path: '/moves/{id}',
  tags,
  summary: 'Change the throttle of a running move',
  request: { params, body: jsonBody(z.strictObject({ throttle: throttleRate })) },
  responses: { ...changed, ...refused },
});

const cancelRoute = createRoute({
  method: 'post',
  path: '/moves/{id}/cancel',
  tags,
  summary: 'Cancel a move. Partitions that have arrived stay, and the others go back',
  request: { params },
  responses: changed,
});

export function addMoveRoutes(
  api: Api,
  mover: Mover,
  view: ClusterView,
  journal: ConsoleJournal,
): void {
  const detail = async (move: StoredMove): Promise<MoveDetail> => {
    const { value: layout, staleness } = await view.layout.get();
    return { ...(staleness.stale ? staleness : journal.staleness()), ...progressOf(move, layout) };
  };

  api.openapi(planRoute, async (context) =>
    context.json(planMove(await view.layout.fresh(), context.req.valid('json')), 200),
  );

  api.openapi(startRoute, async (context) => {
    const request = context.req.valid('json');
    const rate = request.throttle === null ? 'full speed' : `${request.throttle} bytes/s`;
    const count = request.partitions.length;
    context.set(
      'change',
      `Start the move "${request.title}" of ${count} partition${count === 1 ? '' : 's'}, at ${rate}`,
    );
    return context.json(await detail(await mover.start(request, context.get('caller'))), 201);
  });

  api.openapi(listRoute, async (context) => {
    const { value: layout, staleness } = await view.layout.get();
    const moves = [...journal.moves.values()]
      .map((move) => progressOf(move, layout))
      .map(({ partitions: _partitions, ...summary }) => summary)
      .sort((a, b) => b.startedAt - a.startedAt);
    return context.json({ ...(staleness.stale ? staleness : journal.staleness()), moves }, 200);
  });

  api.openapi(detailRoute, async (context) =>
    context.json(await detail(mover.find(context.req.valid('param').id)), 200),
  );

  api.openapi(throttleRoute, async (context) => {
    const { id, title } = mover.find(context.req.valid('param').id);
    const { throttle: rate } = context.req.valid('json');
    context.set('change', `Throttle the move "${title}" to ${rate} bytes/s`);
    return context.json(await detail(await mover.changeThrottle(id, rate)), 200);
  });

  api.openapi(cancelRoute, async (context) => {
    const { id, title } = mover.find(context.req.valid('param').id);
    context.set('change', `Cancel the move "${title}"`);
    return context.json(await detail(await mover.cancel(id, context.get('caller'))), 200);
  });
}
