import { Command } from 'commander';

export function browseCommand(): Command {
  return new Command('browse');
}
