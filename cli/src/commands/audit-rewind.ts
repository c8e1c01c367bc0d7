import { Command } from 'commander';
import type { RewindFlags } from '../audit/rewind.ts';

export function auditRewindCommand(): Command {
  return new Command('rewind')
    .description("Set a stopped group's offset back to the start of a skipped finding")
    .configureHelp({ showGlobalOptions: true })
    .argument('<id>', 'the id that `audit findings` shows')
    .option('--dry-run', 'show what the group would read again, and change nothing')
    .option('--committed <offset>', 'refuse unless the group is still at this offset')
    .action(async (id: string, _flags: unknown, command: Command) => {
      const { rewind } = await import('../audit/rewind.ts');
      await rewind(command.optsWithGlobals<RewindFlags>(), id);
    });
}
