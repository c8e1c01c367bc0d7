import {
  acknowledgedRanges,
  auditOverview,
  finding,
  findingList,
  partitionList,
  span,
  dayFilter,
  dayList,
} from '@kafka-gatekeeper/ledger/view';
import { z } from 'zod';
import { defineRoute, json, jsonBody, refused, unavailable } from '../http/route.ts';
import { errorBody } from '../http/schemas.ts';

const tags = ['Audit'];
const filter = z.object({ topic: z.string().optional(), group: z.string().optional() });
const note = z.string().max(1000).optional();
const notStored = { 503: json('Kafka did not take the acknowledgement in time', errorBody) };

export const getAudit = defineRoute({
  method: 'get',
  path: '/audit',
  permission: 'view',
  tags,
  summary: 'Topics by consumer groups',
  responses: { 200: json('One entry for each audited topic', auditOverview) },
});

export const listAuditedPartitions = defineRoute({
  method: 'get',
  path: '/audit/partitions',
  permission: 'view',
  tags,
  summary: 'The ranges of each partition, tier by tier',
  request: { query: filter.extend({ partition: z.coerce.number().int().min(0).optional() }) },
  responses: { 200: json('The partitions that match', partitionList) },
});

export const listFindings = defineRoute({
  method: 'get',
  path: '/audit/findings',
  permission: 'view',
  tags,
  summary: 'Findings, newest first',
  request: { query: filter.extend({ state: finding.shape.state.optional() }) },
  responses: { 200: json('The findings that match', findingList) },
});

export const acknowledgeFindingById = defineRoute({
  method: 'post',
  path: '/audit/findings/{id}/acknowledge',
  permission: 'acknowledge',
  changeLog: ({ id }) => `Acknowledge the finding ${id}`,
  tags,
  summary: 'Acknowledge a finding, so that its alert resolves',
  request: {
    params: z.object({ id: z.string() }),
    body: { ...json('Why', z.object({ note })), required: false },
  },
  responses: {
    200: json('The finding as it now stands', finding),
    404: json('No finding has this id', errorBody),
    409: json('The finding has no room for another acknowledgement', errorBody),
    ...notStored,
  },
});

export const acknowledgeUnverifiableRanges = defineRoute({
  method: 'post',
  path: '/audit/unverifiable/acknowledge',
  permission: 'acknowledge',
  tags,
  summary: "Acknowledge a group's unverifiable ranges on a topic, so that their alert resolves",
  request: {
    body: jsonBody(
      z.strictObject({
        topic: z.string(),
        group: z.string(),
        note,
        partitions: z
          .array(z.object({ partition: z.int().min(0), ranges: z.array(span) }))
          .optional()
          .describe('Only what lies within these ranges. By default, all that is shown now.'),
      }),
    ),
  },
  responses: {
    200: json('The ranges that this request has acknowledged', acknowledgedRanges),
    404: json('The group is not audited on this topic', errorBody),
    ...refused,
    ...notStored,
  },
});

export const listAuditDays = defineRoute({
  method: 'get',
  path: '/audit/days',
  permission: 'view',
  tags,
  summary: 'The offsets and verdicts of each UTC day, for 13 months',
  request: { query: dayFilter },
  responses: { 200: json('The days that match', dayList), ...refused, ...unavailable },
});
