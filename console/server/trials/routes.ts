import { defineRoute, jsonBody } from '../http/route.ts';
import { readResponses } from '../records/read-stream.ts';
import { historyReport, historyRequest, suggestion, suggestionRequest } from './schemas.ts';

const tags = ['Rules'];

export const suggestRule = defineRoute({
  method: 'post',
  path: '/trials/suggestion',
  permission: 'read-records',
  tags,
  summary: "Suggest a rule from a topic's newest records",
  request: { body: jsonBody(suggestionRequest) },
  responses: readResponses('The suggested rule', suggestion),
});

export const tryOnHistory = defineRoute({
  method: 'post',
  path: '/trials/history',
  permission: 'read-records',
  tags,
  summary: "Try rules on a topic's records, and compare them with the rules in force",
  request: { body: jsonBody(historyRequest) },
  responses: readResponses('The report', historyReport),
});
