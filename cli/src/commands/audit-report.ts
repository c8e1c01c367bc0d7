import { Command } from 'commander';

export function auditReportCommand(): Command {
  return new Command('report');
}
