import { Command, Option } from 'commander';
import type { AuditFlags } from '../audit/show.ts';
import { auditReportCommand } from './audit-report.ts';
import { auditRewindCommand } from './audit-rewind.ts';

const loadCommands = () => import('../audit/show.ts');

export function auditCommand(): Command {
  const audit = new Command('audit')
    .description(
      'Show the verdicts; exits 1 if a range is skipped, lost or corrupt, or a required group is stalled or has unverifiable ranges that are not acknowledged',
    )
    .configureHelp({ showGlobalOptions: true })
    .option('--url <url>', 'address of an auditor', 'http://127.0.0.1:8080')
    .option('--token-file <file>', 'token for the API; acknowledging needs the admin token')
    .option('--topic <name>', 'only this topic')
    .option('--group <name>', 'only this consumer group')
    .addOption(
      new Option('--output <format>', 'for people, JSON Lines, or CSV for a report')
        .choices(['text', 'json', 'csv'])
        .default('text'),
    )
    .hook('preAction', (parent, command) => {
      if (parent.opts().output === 'csv' && command.name() !== 'report') {
        throw new Error('--output csv is only for `audit report`');
      }
    })
    .action(async (flags: AuditFlags) => {
      process.exitCode = await (await loadCommands()).showVerdicts(flags);
    });

  audit
    .command('findings')
    .description('List the findings, newest first; exits 1 if any is open')
    .action(async () => {
      process.exitCode = await (await loadCommands()).showFindings(audit.opts());
    });

  audit
    .command('acknowledge')
    .description(
      'Acknowledge a finding, or the unverifiable ranges of --topic and --group, so that the alert resolves',
    )
    .argument('[id]', 'the id that `audit findings` shows')
    .option('--note <text>', 'why, for the history', '')
    .action(async (id: string | undefined, { note }: { note: string }) => {
      await (await loadCommands()).sendAcknowledgement(audit.opts(), id, note);
    });

  return audit.addCommand(auditReportCommand()).addCommand(auditRewindCommand());
}
