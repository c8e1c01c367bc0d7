import { z } from 'zod';
import { defineRoute, json, jsonBody, notFound, refused } from '../http/route.ts';
import { errorBody } from '../http/schemas.ts';
import { ruleDetail, ruleList, trial, trialResult } from './schemas.ts';

const tags = ['Rules'];

export const listRules = defineRoute({
  method: 'get',
  path: '/rules',
  permission: 'view',
  tags,
  summary: 'The rules and audit policies in force',
  responses: { 200: json('As the auditor has loaded them', ruleList) },
});

export const getRule = defineRoute({
  method: 'get',
  path: '/rules/{name}',
  permission: 'view',
  tags,
  summary: 'One rule, with its checks',
  request: { params: z.object({ name: z.string().describe('namespace/name, percent-encoded.') }) },
  responses: { 200: json('The rule', ruleDetail), ...notFound },
});

export const runPlayground = defineRoute({
  method: 'post',
  path: '/playground',
  permission: 'view-samples',
  tags,
  summary: 'Try rules on records. It changes nothing',
  request: { body: jsonBody(trial) },
  responses: {
    200: json('The verdicts, or what is wrong with the rules', trialResult),
    422: json('The trial ran out of time or memory', errorBody),
    429: json('Other trials are running', errorBody),
    ...refused,
  },
});
