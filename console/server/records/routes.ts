// These routes use POST, because each call is logged and takes a thread.
import { searchResult } from '@kafka-gatekeeper/jobs/find';
import { defineRoute, jsonBody } from '../http/route.ts';
import { readResponses } from './read-stream.ts';
import { recordPlace, recordSearch, recordTrace } from './schemas.ts';

const tags = ['Records'];

export const searchRecords = defineRoute({
  method: 'post',
  path: '/records/search',
  permission: 'read-records',
  tags,
  summary: "Search a topic's records",
  request: { body: jsonBody(recordSearch) },
  responses: readResponses('The records that match', searchResult),
});

export const traceRecord = defineRoute({
  method: 'post',
  path: '/records/trace',
  permission: 'read-records',
  tags,
  summary: 'What became of one record',
  request: { body: jsonBody(recordPlace) },
  responses: readResponses("The record's story", recordTrace),
});
