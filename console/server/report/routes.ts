import { periodReport, reportFilter } from '@kafka-gatekeeper/ledger/view';
import { defineRoute, json, refused, unavailable } from '../http/route.ts';

const tags = ['Audit'];

export const getReport = defineRoute({
  method: 'get',
  path: '/audit/report',
  permission: 'view',
  tags,
  summary: "A period's records by topic and group, with its findings",
  request: { query: reportFilter },
  responses: { 200: json('The report', periodReport), ...refused, ...unavailable },
});

export const getReportCsv = defineRoute({
  method: 'get',
  path: '/audit/report.csv',
  permission: 'view',
  tags,
  summary: 'The same report, for a spreadsheet',
  request: { query: reportFilter },
  responses: { 200: { description: 'The report as CSV' }, ...refused, ...unavailable },
});
