import { qualifiedName } from '@kafka-gatekeeper/crds';
import type { SeriesId, SeriesView } from '@kafka-gatekeeper/monitors/view';
import { messageOf } from '@kafka-gatekeeper/wire';
import type { ClusterContext } from '../cluster-context.ts';
import { HttpError } from '../http/http-error.ts';
import type { Router } from '../http/router.ts';
import { listSeries } from './list.ts';
import { showSeries, type RulesByName } from './owners.ts';
import * as routes from './routes.ts';
import type { MonitorsSource } from './source.ts';

export function addMonitorHandlers(router: Router, { monitors, rules }: ClusterContext): void {
  const rulesInForce = (): RulesByName =>
    new Map(rules.current?.rules.map((rule) => [qualifiedName(rule.metadata), rule]));

  router.api(routes.listMonitorSeries, (context) =>
    context.json(listSeries(monitors.series(), rulesInForce(), context.req.valid('query')), 200),
  );

  router.api(routes.getMonitorSeries, async (context) => {
    const query = context.req.valid('query');
    const id = { ...query, owner: query.owner || null };
    const series = await findSeries(monitors, id).catch(throwUnavailable);
    if (!series) throw noSuchSeries(id);
    return context.json(showSeries(series, rulesInForce(), context.get('recordAccess')), 200);
  });

  router.api(routes.acknowledgeOwnerGone, async (context) => {
    const { note, ...id } = context.req.valid('json');
    const change = `Acknowledge ${id.owner} as gone from ${id.topic}, for the rule ${id.rule}`;
    context.set('change', note ? `${change}: ${note}` : change);
    if (!(await monitors.history(id).catch(throwUnavailable))) throw noSuchSeries(id);

    const by = context.get('adminName');
    if (await monitors.acknowledgeGone(id, by).catch(throwUnavailable))
      return context.json(id, 200);
    throw new HttpError(
      409,
      'the rule lists this owner as expected. Take it off that list instead',
    );
  });
}

/**
 * An alert always names an owner, even if its monitor judges the whole topic. Its link then leads
 * to the whole topic's series. So it does while the topic cannot be read, and no owner is known.
 */
async function findSeries(monitors: MonitorsSource, id: SeriesId): Promise<SeriesView | undefined> {
  const exact = await monitors.history(id);
  if (exact || id.owner === null) return exact;
  const whole = await monitors.history({ ...id, owner: null });
  return whole?.per === 'topic' || whole?.state === 'behind' ? whole : undefined;
}

function noSuchSeries({ rule, monitor, topic, owner }: SeriesId): HttpError {
  const whose = owner === null ? '' : ` for ${JSON.stringify(owner)}`;
  const name = `${JSON.stringify(monitor)} of the rule ${JSON.stringify(rule)}`;
  return new HttpError(
    404,
    `the monitor ${name} has no series${whose} on ${JSON.stringify(topic)}`,
  );
}

function throwUnavailable(error: unknown): never {
  throw new HttpError(503, messageOf(error));
}
