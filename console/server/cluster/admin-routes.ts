import { createRoute, z } from '@hono/zod-openapi';
import type { ClusterAdmin } from './admin.ts';
import type { ClusterView } from './cluster-view.ts';
import { needsPreferredElection } from './layout.ts';
import { partitionKey } from '@kafka-gatekeeper/kafka';
import { configChange, electionResult, newTopic, topicConfig } from './schemas.ts';
import { HttpError } from '../http/http-error.ts';
import {
  conflict,
  json,
  jsonBody,
  notFound,
  refused,
  unavailable,
  type Api,
} from '../http/route.ts';

const tags = ['Administration'];
const params = z.object({ name: z.string().max(1000) });
const failures = { ...refused, ...notFound, ...unavailable };
const partitionCount = z.strictObject({ partitions: z.int32().describe('The new total.') });

const createTopicRoute = createRoute({
  method: 'post',
  path: '/topics',
  tags,
  summary: 'Create a topic',
  request: { body: jsonBody(newTopic) },
  responses: {
    201: json('The new topic', newTopic.omit({ configs: true })),
    ...refused,
    ...conflict,
    ...unavailable,
  },
});

const addPartitionsRoute = createRoute({
  method: 'post',
  path: '/topics/{name}/partitions',
  tags,
  summary: 'Add partitions to a topic',
  request: { params, body: jsonBody(partitionCount) },
  responses: { 200: json('The topic has them', partitionCount), ...failures },
});

const readConfigRoute = createRoute({
  method: 'get',
  path: '/topics/{name}/configs',
  tags: ['Cluster'],
  summary: "A topic's configuration",
  request: { params },
  responses: { 200: json('Every setting, by name', topicConfig), ...failures },
});

const changeConfigRoute = createRoute({
  method: 'patch',
  path: '/topics/{name}/configs',
  tags,
  summary: "Change some of a topic's settings, and leave the others",
  request: { params, body: jsonBody(configChange) },
  responses: { 200: json('The change that Kafka took', configChange), ...failures },
});

const electRoute = createRoute({
  method: 'post',
  path: '/leader-elections',
  tags,
  summary: 'Give partitions back to their preferred leaders',
  request: {
    body: jsonBody(
      z.strictObject({ topic: z.string().optional().describe('All topics, where left out.') }),
    ),
  },
  responses: { 200: json('How many changed their leader', electionResult), ...failures },
});

const listed = (configs: Record<string, string | null>): string[] =>
  Object.entries(configs).map(([name, value]) =>
    value === null ? `${name} to its default` : `${name}=${value}`,
  );

export function addAdminRoutes(api: Api, admin: ClusterAdmin, view: ClusterView): void {
  const shown = (topic: string, partitions: number): Promise<void> =>
    view.layout.until((layout) => {
      const last = layout.partitions.get(
        partitionKey({ topic, partition: Math.max(0, partitions - 1) }),
      );
      return last !== undefined && last.leader !== null;
    });

  api.openapi(createTopicRoute, async (context) => {
    const topic = context.req.valid('json');
    const { name, configs, ...shape } = topic;
    const chosen = Object.entries(shape).flatMap(([key, value]) =>
      value === -1 ? [] : `${key}=${value}`,
    );
    context.set('change', [`Create the topic ${name}`, ...chosen, ...listed(configs)].join(', '));

    const created = await admin.createTopic(topic);
    await shown(created.name, created.partitions);
    return context.json(created, 201);
  });

  api.openapi(addPartitionsRoute, async (context) => {
    const { name } = context.req.valid('param');
    const { partitions } = context.req.valid('json');
    context.set('change', `Grow the topic ${name} to ${partitions} partitions`);
    await admin.setPartitionCount(name, partitions);
    await shown(name, partitions);
    return context.json({ partitions }, 200);
  });

  api.openapi(readConfigRoute, async (context) => {
    const { name } = context.req.valid('param');
    return context.json({ configs: await admin.configs({ kind: 'topic', name }) }, 200);
  });

  api.openapi(changeConfigRoute, async (context) => {
    const { name } = context.req.valid('param');
    const { configs } = context.req.valid('json');
    context.set('change', `Configure the topic ${name}: ${listed(configs).join(', ')}`);
    await admin.configure({ kind: 'topic', name }, configs);
    return context.json({ configs }, 200);
  });

  api.openapi(electRoute, async (context) => {
    const { topic } = context.req.valid('json');
    context.set('change', `Elect the preferred leaders of ${topic ?? 'all topics'}`);
    const { partitions } = await view.layout.fresh();
    const chosen = [...partitions.values()].filter((each) => (topic ?? each.topic) === each.topic);
    if (topic !== undefined && chosen.length === 0)
      throw new HttpError(404, `there is no topic ${JSON.stringify(topic)}`, 'topic');
    const due = chosen.filter(needsPreferredElection);
    const result = await admin.electPreferredLeaders(due);
    await view.layout.until((layout) => {
      const left = due.filter(
        (each) => layout.partitions.get(partitionKey(each))?.leader === each.leader,
      );
      return left.length <= result.failed.length;
    });
    return context.json(result, 200);
  });
}
