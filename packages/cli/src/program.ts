import { Command, CommanderError } from 'commander';
import manifest from '../../../package.json' with { type: 'json' };

const EXIT_USAGE = 2;

export function createProgram(): Command {
  const program = new Command('kafka-gatekeeper')
    .description(manifest.description)
    .version(manifest.version)
    .exitOverride();
  return program;
}

export async function run(argv: string[]): Promise<void> {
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
