import { Command } from 'commander';
import { addFindOptions, type FindFlags } from '../find/options.ts';

export function browseCommand(): Command {
  const command = new Command('browse')
    .description('Show the records of a topic or a file, by offset, time, key or condition')
    .addHelpText('after', '\nIt exits 1 if nothing matched and it could not search everything.');
  return addFindOptions(command, 'text').action(
    async (file: string | undefined, flags: FindFlags) => {
      await (await import('../find/run.ts')).browse(file, flags);
    },
  );
}
