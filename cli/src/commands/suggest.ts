import { Command } from 'commander';

export function suggestCommand(): Command {
  return new Command('suggest');
}
