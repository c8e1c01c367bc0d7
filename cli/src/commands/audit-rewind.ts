import { Command } from 'commander';

export function auditRewindCommand(): Command {
  return new Command('rewind');
}
