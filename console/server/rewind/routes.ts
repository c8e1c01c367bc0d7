import { z } from 'zod';
import { conflict, defineRoute, json, jsonBody, refused, unavailable } from '../http/route.ts';
import { errorBody } from '../http/schemas.ts';

const tags = ['Audit'];
const params = z.object({ id: z.string() });
const failures = { 404: json('No finding has this id', errorBody), ...conflict, ...unavailable };

const rewindPlan = z.object({
  topic: z.string(),
  topicId: z.string(),
  partition: z.int(),
  group: z.string(),
  committed: z.int().describe("The group's committed offset before the rewind."),
  target: z.int().describe("The finding's start, or the log's start if that is higher."),
  toRead: z.int().describe('The offsets from the target up to the committed offset.'),
  alreadyReceived: z.int().describe('Those of them that the group is known to have had.'),
  expired: z.int().describe("The finding's offsets that are no longer in the log."),
});

export const previewGroupRewind = defineRoute({
  method: 'get',
  path: '/audit/findings/{id}/rewind',
  permission: 'view',
  tags,
  summary: "Preview rewinding a stopped group to a finding's start",
  request: { params },
  responses: { 200: json('What the rewind would do', rewindPlan), ...failures },
});

export const rewindGroup = defineRoute({
  method: 'post',
  path: '/audit/findings/{id}/rewind',
  permission: 'administer',
  changeLog: ({ id }) => `Rewind the group of the finding ${id}`,
  tags,
  summary: "Rewind a stopped group to a finding's start",
  request: {
    params,
    body: jsonBody(
      z.strictObject({
        committed: z.int().min(0).describe('From the preview. Refuse if the group has moved.'),
      }),
    ),
  },
  responses: { 200: json('What the rewind did', rewindPlan), ...refused, ...failures },
});
