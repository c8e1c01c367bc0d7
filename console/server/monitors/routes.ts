import { seriesId } from '@kafka-gatekeeper/monitors/view';
import { defineRoute, json, jsonBody, notFound, refused, unavailable } from '../http/route.ts';
import { errorBody } from '../http/schemas.ts';
import { goneOwner, seriesFilter, seriesList, seriesQuery, shownSeries } from './schemas.ts';

const tags = ['Monitors'];

export const listMonitorSeries = defineRoute({
  method: 'get',
  path: '/monitors',
  permission: 'view',
  tags,
  summary: 'The state of each series of each monitor',
  request: { query: seriesFilter },
  responses: { 200: json('One page of the series, failing first', seriesList), ...refused },
});

export const getMonitorSeries = defineRoute({
  method: 'get',
  path: '/monitors/series',
  permission: 'view-samples',
  tags,
  summary: 'One series, with what was expected and seen in each window',
  request: { query: seriesQuery },
  responses: { 200: json('The series', shownSeries), ...refused, ...notFound, ...unavailable },
});

export const acknowledgeOwnerGone = defineRoute({
  method: 'post',
  path: '/monitors/acknowledge-gone',
  permission: 'acknowledge',
  tags,
  summary: "Stop expecting an owner's records on a topic, until it sends one again",
  request: { body: jsonBody(goneOwner) },
  responses: {
    200: json('The series that was named', seriesId),
    409: json('The rule lists this owner as expected', errorBody),
    ...refused,
    ...notFound,
    ...unavailable,
  },
});
