import type { ClusterContext } from '../cluster-context.ts';
import { HttpError } from '../http/http-error.ts';
import type { Router } from '../http/router.ts';
import { countHealth } from './layout.ts';
import * as routes from './routes.ts';

export function addClusterHandlers(router: Router, { view }: ClusterContext): void {
  router.api(routes.getCluster, async (context) => {
    const { value, staleness } = await view.layout.get();
    const { clusterId, brokers, topics, partitions } = value;
    const health = countHealth([...partitions.values()]);
    return context.json(
      { ...staleness, clusterId, brokers, topics: topics.length, ...health },
      200,
    );
  });

  router.api(routes.listTopics, async (context) => {
    const { value, staleness } = await view.layout.get();
    return context.json({ ...staleness, topics: value.topics }, 200);
  });

  router.api(routes.getTopic, async (context) =>
    context.json(await view.topic(context.req.valid('param').name), 200),
  );

  router.api(routes.listPartitions, async (context) => {
    const { broker, unhealthy } = context.req.valid('query');
    const { value, staleness } = await view.layout.get();
    const internal = new Set(value.topics.filter((each) => each.internal).map(({ name }) => name));
    const partitions = [...value.partitions.values()]
      .filter(({ replicas }) => broker === undefined || replicas.includes(broker))
      .filter(({ health }) => !unhealthy || health !== 'healthy')
      .sort((a, b) => Number(internal.has(a.topic)) - Number(internal.has(b.topic)));
    return context.json({ ...staleness, partitions }, 200);
  });

  router.api(routes.listConsumerGroups, async (context) => {
    const { value, staleness } = await view.groups.get();
    const groups = value.groups.map(({ offsets: _offsets, ...summary }) => summary);
    return context.json({ ...staleness, groups, unansweredBrokers: value.unansweredBrokers }, 200);
  });

  router.api(routes.getConsumerGroup, async (context) => {
    const name = context.req.valid('query').name ?? context.req.valid('param').name;
    const { value, staleness } = await view.groups.get();
    const found = value.groups.find(({ group }) => group === name);
    if (found) return context.json({ ...staleness, ...found }, 200);
    if (staleness.stale || value.unansweredBrokers.length > 0) {
      throw new HttpError(503, `no broker that answers knows the group ${JSON.stringify(name)}`);
    }
    throw new HttpError(404, `there is no group ${JSON.stringify(name)}`);
  });
}
