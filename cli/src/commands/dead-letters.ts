import { Command } from 'commander';

export function deadLettersCommand(): Command {
  return new Command('dead-letters');
}
