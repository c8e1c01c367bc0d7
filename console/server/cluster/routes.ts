import { createRoute, z } from '@hono/zod-openapi';
import type { ClusterView } from './cluster-view.ts';
import { countHealth } from './layout.ts';
import {
  clusterSummary,
  groupDetail,
  groupList,
  clusterPartitionList,
  topicDetail,
  topicList,
} from './schemas.ts';
import { HttpError } from '../http/http-error.ts';
import { json, notFound, refused, unavailable, type Api } from '../http/route.ts';

const tags = ['Cluster'];
const params = z.object({ name: z.string() });

const clusterRoute = createRoute({
  method: 'get',
  path: '/cluster',
  tags,
  summary: 'Brokers, and the health of the partitions',
  responses: { 200: json('The cluster', clusterSummary), ...unavailable },
});

const topicsRoute = createRoute({
  method: 'get',
  path: '/topics',
  tags,
  summary: 'All topics',
  responses: { 200: json('By name', topicList), ...unavailable },
});

const topicRoute = createRoute({
  method: 'get',
  path: '/topics/{name}',
  tags,
  summary: 'One topic, with its partitions',
  request: { params },
  responses: { 200: json('The topic', topicDetail), ...notFound, ...unavailable },
});

const partitionsRoute = createRoute({
  method: 'get',
  path: '/partitions',
  tags,
  summary: 'Partitions, with their leaders and replicas',
  request: {
    query: z.object({
      broker: z.coerce
        .number()
        .int()
        .optional()
        .describe('Only those with a replica on this broker.'),
      unhealthy: z
        .enum(['true'])
        .optional()
        .describe('Only those that are offline, under-replicated or moving.'),
    }),
  },
  responses: {
    200: json('By topic and number, internal topics last', clusterPartitionList),
    ...refused,
    ...unavailable,
  },
});

const groupsRoute = createRoute({
  method: 'get',
  path: '/groups',
  tags,
  summary: 'Consumer groups, with their lag',
  responses: { 200: json('By name', groupList), ...unavailable },
});

const groupRoute = createRoute({
  method: 'get',
  path: '/groups/{name}',
  tags,
  summary: 'One consumer group, with its lag on each partition',
  request: { params },
  responses: { 200: json('The group', groupDetail), ...notFound, ...unavailable },
});

export function addClusterRoutes(api: Api, view: ClusterView): void {
  api.openapi(clusterRoute, async (context) => {
    const { value, staleness } = await view.layout.get();
    const { clusterId, brokers, topics, partitions } = value;
    const health = countHealth([...partitions.values()]);
    return context.json(
      { ...staleness, clusterId, brokers, topics: topics.length, ...health },
      200,
    );
  });

  api.openapi(topicsRoute, async (context) => {
    const { value, staleness } = await view.layout.get();
    return context.json({ ...staleness, topics: value.topics }, 200);
  });

  api.openapi(topicRoute, async (context) =>
    context.json(await view.topic(context.req.valid('param').name), 200),
  );

  api.openapi(partitionsRoute, async (context) => {
    const { broker, unhealthy } = context.req.valid('query');
    const { value, staleness } = await view.layout.get();
    const internal = new Set(value.topics.filter((each) => each.internal).map(({ name }) => name));
    const partitions = [...value.partitions.values()]
      .filter(({ replicas }) => broker === undefined || replicas.includes(broker))
      .filter(({ health }) => !unhealthy || health !== 'healthy')
      .sort((a, b) => Number(internal.has(a.topic)) - Number(internal.has(b.topic)));
    return context.json({ ...staleness, partitions }, 200);
  });

  api.openapi(groupsRoute, async (context) => {
    const { value, staleness } = await view.groups.get();
    const groups = value.groups.map(({ offsets: _offsets, ...summary }) => summary);
    return context.json({ ...staleness, groups, unansweredBrokers: value.unansweredBrokers }, 200);
  });

  api.openapi(groupRoute, async (context) => {
    const { name } = context.req.valid('param');
    const { value, staleness } = await view.groups.get();
    const found = value.groups.find(({ group }) => group === name);
    if (found) return context.json({ ...staleness, ...found }, 200);
    if (staleness.stale || value.unansweredBrokers.length > 0) {
      throw new HttpError(503, `no broker that answers knows the group ${JSON.stringify(name)}`);
    }
    throw new HttpError(404, `there is no group ${JSON.stringify(name)}`);
  });
}
