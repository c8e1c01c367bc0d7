/** The `test` command: runs records against the verdicts that they should get. */
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { SchemaRegistry, type RegistrySettings } from '@kafka-gatekeeper/serde';
import { runAsJson, runAsJunit, runAsText } from './report.ts';
import { runTests } from './run-tests.ts';

const EXIT_FAILED = 1;
const EXIT_ERROR = 2;
const WRITERS = { text: runAsText, json: runAsJson, junit: runAsJunit };

export interface TestOptions {
  readonly output: keyof typeof WRITERS;
  /** A file to write JUnit XML to, beside the output. */
  readonly junit?: string;
  readonly registry?: RegistrySettings;
}

/** Returns the exit code. Throws for a bad test file, or if there is no test. */
export async function runTestCommand(path: string, options: TestOptions): Promise<number> {
  const registry = options.registry && new SchemaRegistry(options.registry);
  const run = await runTests(path, registry).finally(() => registry?.close());
  process.stdout.write(WRITERS[options.output](run));
  if (options.junit !== undefined) {
    await mkdir(dirname(options.junit), { recursive: true });
    await writeFile(options.junit, runAsJunit(run));
  }
  const statuses = new Set(run.tests.map(({ status }) => status));
  if (statuses.has('error')) return EXIT_ERROR;
  return statuses.has('failed') ? EXIT_FAILED : 0;
}
