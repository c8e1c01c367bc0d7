import type { StoredMove } from '@kafka-gatekeeper/stored/console-journal';
import type { ClusterContext } from '../../cluster-context.ts';
import type { Router } from '../../http/router.ts';
import type { Staleness } from '../../http/schemas.ts';
import { planMove } from './planner.ts';
import { progressOf } from './progress.ts';
import * as routes from './routes.ts';
import type { MoveDetail } from './schemas.ts';

export function addMoveHandlers(router: Router, { mover, view, journal }: ClusterContext): void {
  // A move's progress needs both the cluster's metadata and the journal topic, so it is stale if
  // either is.
  const withJournal = (layout: Staleness): Staleness =>
    layout.stale ? layout : journal.staleness();
  const detail = async (move: StoredMove): Promise<MoveDetail> => {
    const { value: layout, staleness } = await view.layout.get();
    return { ...withJournal(staleness), ...progressOf(move, layout) };
  };

  router.api(routes.previewMove, async (context) =>
    context.json(planMove(await view.layout.fresh(), context.req.valid('json')), 200),
  );

  router.api(routes.startMove, async (context) => {
    const request = context.req.valid('json');
    const rate = request.throttle === null ? 'full speed' : `${request.throttle} bytes/s`;
    const count = request.partitions.length;
    context.set(
      'change',
      `Start the move "${request.title}" of ${count} partition${count === 1 ? '' : 's'}, at ${rate}`,
    );
    return context.json(await detail(await mover.start(request, context.get('adminName'))), 201);
  });

  router.api(routes.listMoves, async (context) => {
    const { value: layout, staleness } = await view.layout.get();
    const moves = [...journal.moves.values()]
      .map((move) => progressOf(move, layout))
      .map(({ partitions: _partitions, ...summary }) => summary)
      .sort((a, b) => b.startedAt - a.startedAt);
    return context.json({ ...withJournal(staleness), moves }, 200);
  });

  router.api(routes.getMove, async (context) =>
    context.json(await detail(mover.find(context.req.valid('param').id)), 200),
  );

  router.api(routes.changeMoveThrottle, async (context) => {
    const { id, title } = mover.find(context.req.valid('param').id);
    const { throttle: rate } = context.req.valid('json');
    context.set('change', `Throttle the move "${title}" to ${rate} bytes/s`);
    return context.json(await detail(await mover.changeThrottle(id, rate)), 200);
  });

  router.api(routes.cancelMove, async (context) => {
    const { id, title } = mover.find(context.req.valid('param').id);
    context.set('change', `Cancel the move "${title}"`);
    return context.json(await detail(await mover.cancel(id, context.get('adminName'))), 200);
  });
}
