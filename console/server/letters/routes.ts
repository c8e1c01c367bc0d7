import { defineRoute, jsonBody } from '../http/route.ts';
import { readResponses } from '../records/read-stream.ts';
import { letterList, letterQuery } from './schemas.ts';

export const listDeadLetters = defineRoute({
  method: 'post',
  path: '/dead-letters',
  permission: 'read-records',
  tags: ['Records'],
  summary: "A topic's withheld and refused records, each with its fate. It changes nothing",
  request: { body: jsonBody(letterQuery) },
  responses: readResponses('The letters that the caller may see', letterList),
});
