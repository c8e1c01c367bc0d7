import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { auditCommand } from './commands/audit.ts';
import { auditorCommand } from './commands/auditor.ts';
import { browseCommand } from './commands/browse.ts';
import { checkCommand } from './commands/check.ts';
import { deadLettersCommand } from './commands/dead-letters.ts';
import { importCommand } from './commands/import.ts';
import { operatorCommand } from './commands/operator.ts';
import { proxyCommand } from './commands/proxy.ts';
import { releaseCommand } from './commands/release.ts';
import { replayCommand } from './commands/replay.ts';
import { suggestCommand } from './commands/suggest.ts';
import { testCommand } from './commands/test.ts';
import { traceCommand } from './commands/trace.ts';

const EXIT_USAGE = 2;

export function createProgram(): Command {
  const program = new Command('kafka-gatekeeper')
    .description(manifest.description)
    .version(manifest.version)
    .commandsGroup('Write rules:')
    .addCommand(suggestCommand())
    .addCommand(importCommand())
    .addCommand(checkCommand())
    .addCommand(testCommand())
    .commandsGroup('Find and repair records:')
    .addCommand(browseCommand())
    .addCommand(traceCommand())
    .addCommand(deadLettersCommand())
    .addCommand(replayCommand())
    .addCommand(releaseCommand())
    .addCommand(auditCommand())
    .commandsGroup('Run a program:')
    .addCommand(proxyCommand())
    .addCommand(auditorCommand())
    .addCommand(operatorCommand());
  return throwInsteadOfExiting(program);
}

/**
 * Makes a command and its subcommands throw where they would exit. Commander does not pass
 * `exitOverride` on to subcommands that were added with `addCommand`.
 */
function throwInsteadOfExiting(command: Command): Command {
  command.commands.forEach(throwInsteadOfExiting);
  return command.exitOverride();
}

export async function runProgram(argv: string[]): Promise<void> {
  try {
    await createProgram().parseAsync(argv);
  } catch (error) {
    if (error instanceof CommanderError) {
      // Commander has printed its own message.
      process.exit(error.exitCode === 0 ? 0 : EXIT_USAGE);
    }
    console.error(`error: ${error instanceof Error ? error.message : String(error)}`);
    process.exit(EXIT_USAGE);
  }
}
