import { defineRoute, json, refused } from '../http/route.ts';
import { shownViolations } from './sample-schemas.ts';
import { qualityFilter, qualityReport, violationFilter } from './schemas.ts';

const tags = ['Data quality'];

export const getQuality = defineRoute({
  method: 'get',
  path: '/quality',
  permission: 'view',
  tags,
  summary: 'Records and violations by owner, topic and check, over all proxies',
  request: { query: qualityFilter },
  responses: { 200: json('The counts of the window, worst first', qualityReport), ...refused },
});

export const listViolations = defineRoute({
  method: 'get',
  path: '/quality/violations',
  permission: 'view-samples',
  tags,
  summary: 'A sample of recent bad records',
  request: { query: violationFilter },
  responses: { 200: json('Up to 100 records, newest first', shownViolations), ...refused },
});
