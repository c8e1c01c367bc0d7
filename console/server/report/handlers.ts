import { reportCsv } from '@kafka-gatekeeper/jobs/report';
import type { PeriodReport, ReportFilter } from '@kafka-gatekeeper/ledger/view';
import { messageOf } from '@kafka-gatekeeper/wire';
import type { ClusterContext } from '../cluster-context.ts';
import { HttpError } from '../http/http-error.ts';
import type { Router } from '../http/router.ts';
import * as routes from './routes.ts';

export function addReportHandlers(router: Router, cluster: Pick<ClusterContext, 'history'>): void {
  async function reportFor(filter: ReportFilter): Promise<PeriodReport> {
    try {
      return await cluster.history.report(filter);
    } catch (error) {
      throw new HttpError(error instanceof RangeError ? 400 : 503, messageOf(error));
    }
  }

  router.api(routes.getReport, async (context) => {
    return context.json(await reportFor(context.req.valid('query')), 200);
  });

  router.api(routes.getReportCsv, async (context) => {
    const report = await reportFor(context.req.valid('query'));
    return context.body(reportCsv(report), 200, {
      'content-type': 'text/csv; charset=utf-8',
      'content-disposition': `attachment; filename="report-${report.from}-${report.to}.csv"`,
    });
  });
}
