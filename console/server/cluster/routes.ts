import { z } from 'zod';
import { defineRoute, json, notFound, refused, unavailable } from '../http/route.ts';
import {
  clusterSummary,
  groupDetail,
  groupList,
  clusterPartitionList,
  topicDetail,
  topicList,
} from './schemas.ts';

const tags = ['Cluster'];
const params = z.object({ name: z.string() });

export const getCluster = defineRoute({
  method: 'get',
  path: '/cluster',
  permission: 'view',
  tags,
  summary: 'Brokers, and the health of the partitions',
  responses: { 200: json('The cluster', clusterSummary), ...unavailable },
});

export const listTopics = defineRoute({
  method: 'get',
  path: '/topics',
  permission: 'view',
  tags,
  summary: 'All topics',
  responses: { 200: json('By name', topicList), ...unavailable },
});

export const getTopic = defineRoute({
  method: 'get',
  path: '/topics/{name}',
  permission: 'view',
  tags,
  summary: 'One topic, with its partitions',
  request: { params },
  responses: { 200: json('The topic', topicDetail), ...notFound, ...unavailable },
});

export const listPartitions = defineRoute({
  method: 'get',
  path: '/partitions',
  permission: 'view',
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

export const listConsumerGroups = defineRoute({
  method: 'get',
  path: '/groups',
  permission: 'view',
  tags,
  summary: 'Consumer groups, with their lag',
  responses: { 200: json('By name', groupList), ...unavailable },
});

export const getConsumerGroup = defineRoute({
  method: 'get',
  path: '/groups/{name}',
  permission: 'view',
  tags,
  summary: 'One consumer group, with its lag on each partition',
  request: {
    params,
    query: z.object({
      name: z
        .string()
        .optional()
        .describe('Replaces the name in the path, which cannot be . or ..'),
    }),
  },
  responses: { 200: json('The group', groupDetail), ...notFound, ...unavailable },
});
