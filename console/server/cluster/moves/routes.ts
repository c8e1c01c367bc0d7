import { z } from 'zod';
import {
  defineRoute,
  conflict,
  json,
  jsonBody,
  notFound,
  refused,
  unavailable,
} from '../../http/route.ts';
import { moveGoal, moveDetail, moveList, newMove, movePlan, throttleRate } from './schemas.ts';

const tags = ['Moves'];
const params = z.object({ id: z.string() });
const changed = {
  200: json('The move as it now stands', moveDetail),
  ...notFound,
  ...conflict,
  ...unavailable,
};

export const previewMove = defineRoute({
  method: 'post',
  path: '/move-plans',
  permission: 'administer',
  changeLog: false,
  tags,
  summary: 'Preview a move: drain brokers, even out the load, or place partitions by hand',
  request: { body: jsonBody(moveGoal) },
  responses: {
    200: json('What would move. Nothing has changed', movePlan),
    ...refused,
    ...unavailable,
  },
});

export const startMove = defineRoute({
  method: 'post',
  path: '/moves',
  permission: 'administer',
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

export const listMoves = defineRoute({
  method: 'get',
  path: '/moves',
  permission: 'view',
  tags,
  summary: 'The present move and the last ones',
  responses: { 200: json('Newest first', moveList), ...unavailable },
});

export const getMove = defineRoute({
  method: 'get',
  path: '/moves/{id}',
  permission: 'view',
  tags,
  summary: 'The progress of a move',
  request: { params },
  responses: { 200: json('The move', moveDetail), ...notFound, ...unavailable },
});

export const changeMoveThrottle = defineRoute({
  method: 'patch',
  path: '/moves/{id}',
  permission: 'administer',
  tags,
  summary: 'Change the throttle of a running move',
  request: { params, body: jsonBody(z.strictObject({ throttle: throttleRate })) },
  responses: { ...changed, ...refused },
});

export const cancelMove = defineRoute({
  method: 'post',
  path: '/moves/{id}/cancel',
  permission: 'administer',
  tags,
  summary: 'Cancel a move. Partitions that have arrived stay, and the others go back',
  request: { params },
  responses: changed,
});
