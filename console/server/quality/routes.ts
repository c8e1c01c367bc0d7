import { createRoute } from '@hono/zod-openapi';
import type { Access } from '../access/access.ts';
import type { QualityService } from './quality-service.ts';
import { shownViolations } from './sample-schemas.ts';
import { qualityFilter, qualityReport, violationFilter } from './schemas.ts';
import { json, refused, type Api } from '../http/route.ts';

const tags = ['Data quality'];

const reportRoute = createRoute({
  method: 'get',
  path: '/quality',
  tags,
  summary: 'Records and violations by owner, topic and check, over all proxies',
  request: { query: qualityFilter },
  responses: { 200: json('The counts of the window, worst first', qualityReport), ...refused },
});

const violationsRoute = createRoute({
  method: 'get',
  path: '/quality/violations',
  tags,
  summary: 'A sample of recent bad records',
  request: { query: violationFilter },
  responses: { 200: json('Up to 100 records, newest first', shownViolations), ...refused },
});

export function addQualityRoutes(api: Api, quality: QualityService, access: Access): void {
  api.openapi(reportRoute, (context) =>
    context.json(quality.report(context.req.valid('query')), 200),
  );
  api.openapi(violationsRoute, (context) => {
    const reader = access.sampleReader(context, context.get('identity'));
    return context.json(quality.violations(context.req.valid('query'), reader), 200);
  });
}
