import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { basename } from 'node:path';
import { createInterface } from 'node:readline';
import { killAtExit } from './reaper.ts';
import { waitFor } from './wait.ts';

export interface ChildOptions {
  /** The name of the process in error messages. */
  name?: string;
  cwd?: string;
  /** Added to this process's environment. */
  env?: NodeJS.ProcessEnv;
  /** Takes the lines of standard output, which then stay out of `lines`. */
  onOutput?: (line: string) => void;
}

const KEPT_LINES = 50_000;

/** A process that cannot outlive this one, with what it has printed. */
export class Child {
  readonly name: string;
  readonly process: ChildProcessWithoutNullStreams;
  /** Standard output and standard error, interleaved. */
  readonly lines: string[] = [];
  /** How many of the oldest lines have been dropped. */
  droppedLines = 0;
  /** The exit code, or the signal that ended it. */
  readonly exited: Promise<number | NodeJS.Signals>;
  running = true;

  constructor(command: string, args: string[], options: ChildOptions = {}) {
    this.name = options.name ?? basename(command);
    // In a group of its own, so that Ctrl-C reaches only the parent, which stops things in order.
    this.process = spawn(command, args, {
      cwd: options.cwd,
      env: { ...process.env, ...options.env },
      detached: true,
    });
    const { pid, stdin, stdout, stderr } = this.process;
    if (pid) this.process.once('exit', killAtExit(pid));

    const keep = (line: string): void => {
      if (this.lines.push(line) <= 2 * KEPT_LINES) return;
      this.droppedLines += this.lines.splice(0, KEPT_LINES).length;
    };
    createInterface(stdout).on('line', options.onOutput ?? keep);
    createInterface(stderr).on('line', keep);
    this.process.on('error', (error) => keep(error.message));
    // A write to a process that has ended shows as its exit, which says more.
    stdin.on('error', () => {});
    this.exited = new Promise((resolve) => {
      this.process.once('close', (code, signal) => {
        this.running = false;
        resolve(signal ?? code ?? 1);
      });
    });
  }

  /** An error that carries the last lines printed. */
  failure(problem: string): Error {
    return new Error(`${this.name} ${problem}:\n${this.lines.slice(-40).join('\n')}`);
  }

  /** The first line that matches, past or future. Fails at once if the process ends without. */
  async waitForLine(pattern: RegExp, timeoutMs = 180_000): Promise<string> {
    const find = (): string | undefined => this.lines.find((line) => pattern.test(line));
    await waitFor(`${pattern}`, () => find() ?? !this.running, { timeoutMs }).catch(() => {});
    const line = find();
    if (line !== undefined) return line;
    throw this.failure(this.running ? `has not printed ${pattern}` : 'ended early');
  }

  stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | NodeJS.Signals> {
    this.process.kill(signal);
    return this.exited;
  }

  kill(): Promise<number | NodeJS.Signals> {
    return this.stop('SIGKILL');
  }
}

export interface RunOptions extends Omit<ChildOptions, 'onOutput'> {
  input?: string | Buffer;
  /** Return a failure's exit code, and do not throw. */
  mayFail?: boolean;
}

export interface Finished {
  code: number | NodeJS.Signals;
  stdout: string;
  stderr: string;
}

/** Runs a command to its end. */
export async function run(
  command: string,
  args: string[],
  options: RunOptions = {},
): Promise<Finished> {
  let stdout = '';
  const child = new Child(command, args, { ...options, onOutput: (l) => (stdout += `${l}\n`) });
  child.process.stdin.end(options.input);
  const code = await child.exited;
  if (code !== 0 && !options.mayFail) {
    child.lines.unshift(...stdout.split('\n'));
    throw child.failure(`failed (${code})`);
  }
  return { code, stdout, stderr: child.lines.join('\n') };
}
