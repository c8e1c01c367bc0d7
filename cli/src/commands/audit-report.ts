import { Command, Option } from 'commander';
import type { ReportFlags } from '../audit/report.ts';
import { parseTime } from '../flag-values.ts';
import { parsedBy } from '../upstream-options.ts';

export function auditReportCommand(): Command {
  return new Command('report')
    .description(
      'Account for the records of a period, in whole UTC days; exits 1 unless all are accounted for',
    )
    .configureHelp({ showGlobalOptions: true })
    .option('--since <time>', 'start, such as 7d or 2026-11-01', parsedBy(parseTime))
    .option('--until <time>', 'end, which is exclusive (default: now)', parsedBy(parseTime))
    .addOption(new Option('--month <month>', 'such as 2026-11').conflicts(['since', 'until']))
    .action(async (_flags: unknown, command: Command) => {
      const { showReport } = await import('../audit/report.ts');
      process.exitCode = await showReport(command.optsWithGlobals<ReportFlags>());
    });
}
