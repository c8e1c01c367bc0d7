import { Command } from 'commander';
import { addFindOptions } from '../find/options.ts';
import type { TraceFlags } from '../find/run.ts';

export function traceCommand(): Command {
  const command = new Command('trace')
    .description("Tell a record's story: its violations, its fate, and each group's verdict")
    .option('--url <url>', "address of an auditor, for the groups' verdicts")
    .option('--token-file <file>', "token for the auditor's API")
    .addHelpText(
      'after',
      '\nIt exits 1 if a match was skipped, lost or corrupt, or if nothing matched and it could not search everything.',
    );
  return addFindOptions(command, 'json').action(
    async (file: string | undefined, flags: TraceFlags) => {
      await (await import('../find/run.ts')).trace(file, flags);
    },
  );
}
