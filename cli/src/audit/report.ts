import { reportCsv, reportText } from '@kafka-gatekeeper/jobs/report';
import { REPORT_TIMEOUT_MS, type PeriodReport } from '@kafka-gatekeeper/ledger/view';
import { callApi, type AuditorAddress } from './api.ts';

export interface ReportFlags extends AuditorAddress {
  since?: number;
  until?: number;
  month?: string;
  topic?: string;
  group?: string;
  output: 'text' | 'json' | 'csv';
}

/** Prints the report, and returns the exit code. */
export async function showReport(flags: ReportFlags): Promise<number> {
  if (flags.month === undefined && flags.since === undefined) {
    throw new Error('give the period, with --month 2026-11 or --since TIME');
  }
  const query = new URLSearchParams();
  for (const name of ['month', 'since', 'until', 'topic', 'group'] as const) {
    const value = flags[name];
    if (typeof value === 'number') query.set(name, new Date(value).toISOString());
    else if (value !== undefined) query.set(name, value);
  }
  const auditor = { ...flags, timeoutMs: REPORT_TIMEOUT_MS };
  const report = await callApi<PeriodReport>(auditor, `report?${query.toString()}`);
  if (flags.output === 'csv') process.stdout.write(reportCsv(report));
  else console.log(flags.output === 'json' ? JSON.stringify(report) : reportText(report));
  return report.accountedFor ? 0 : 1;
}
