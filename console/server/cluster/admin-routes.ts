import { z } from 'zod';
import {
  defineRoute,
  conflict,
  json,
  jsonBody,
  notFound,
  refused,
  unavailable,
} from '../http/route.ts';
import { configChange, electionResult, newTopic, topicConfig } from './schemas.ts';

const tags = ['Administration'];
const params = z.object({ name: z.string().max(1000) });
const failures = { ...refused, ...notFound, ...unavailable };
const partitionCount = z.strictObject({ partitions: z.int32().describe('The new total.') });

export const postTopic = defineRoute({
  method: 'post',
  path: '/topics',
  permission: 'administer',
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

export const addPartitions = defineRoute({
  method: 'post',
  path: '/topics/{name}/partitions',
  permission: 'administer',
  tags,
  summary: 'Add partitions to a topic',
  request: { params, body: jsonBody(partitionCount) },
  responses: { 200: json('The topic has them', partitionCount), ...failures },
});

export const getTopicConfig = defineRoute({
  method: 'get',
  path: '/topics/{name}/configs',
  permission: 'view',
  tags: ['Cluster'],
  summary: "A topic's configuration",
  request: { params },
  responses: { 200: json('Every setting, by name', topicConfig), ...failures },
});

export const changeTopicConfig = defineRoute({
  method: 'patch',
  path: '/topics/{name}/configs',
  permission: 'administer',
  tags,
  summary: "Change some of a topic's settings, and leave the others",
  request: { params, body: jsonBody(configChange) },
  responses: { 200: json('The change that Kafka took', configChange), ...failures },
});

export const electLeaders = defineRoute({
  method: 'post',
  path: '/leader-elections',
  permission: 'administer',
  tags,
  summary: 'Give partitions back to their preferred leaders',
  request: {
    body: jsonBody(
      z.strictObject({ topic: z.string().optional().describe('All topics, where left out.') }),
    ),
  },
  responses: { 200: json('How many changed their leader', electionResult), ...failures },
});
