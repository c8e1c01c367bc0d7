/** The built command, run as a user would run it. */
import { Child, type ChildOptions, type Finished, run, type RunOptions } from './child.ts';
import { COMMAND } from './paths.ts';

export interface LogEntry {
  msg: string;
  [field: string]: unknown;
}

/** A long-running subcommand, such as `proxy` or `auditor`. */
export class Gatekeeper extends Child {
  constructor(args: string[], options: ChildOptions = {}, command = COMMAND) {
    super(process.execPath, [command, ...args], {
      name: `kafka-gatekeeper ${args[0]}`,
      ...options,
    });
  }

  logs(): LogEntry[] {
    return this.lines.filter((line) => line[0] === '{').map((line) => JSON.parse(line) as LogEntry);
  }

  /** The first log entry, past or future, whose JSON text matches. */
  async waitForLog(pattern: RegExp): Promise<LogEntry> {
    return JSON.parse(await this.waitForLine(pattern, 90_000)) as LogEntry;
  }
}

/** Runs a subcommand to its end. The exit code is the caller's to judge. */
export function runGatekeeper(args: string[], options: RunOptions = {}): Promise<Finished> {
  return run(process.execPath, [COMMAND, ...args], { mayFail: true, ...options });
}
