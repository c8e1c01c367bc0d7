import type { Command } from 'commander';
import { createProgram } from '../../cli/src/program.ts';

/** Each subcommand, such as `audit findings`, with the flags that it takes. */
export function flagsByCommand(
  parent: Command = createProgram(),
  path: string[] = [],
): Map<string, string[]> {
  return new Map(
    parent.commands.flatMap((command) => {
      const names = [...path, command.name()];
      const flags = [...command.options, ...parent.options].flatMap(({ long }) => long ?? []);
      return [[names.join(' '), flags], ...flagsByCommand(command, names)];
    }),
  );
}
