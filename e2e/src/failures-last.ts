import { stripVTControlCharacters } from 'node:util';
import type { Reporter, TestModule } from 'vitest/node';

const LONGEST_MESSAGE = 600;

/** Ends a run with one line for each failure, because CI may keep only the end of a log. */
export class FailuresLast implements Reporter {
  onTestRunEnd(modules: readonly TestModule[]): void {
    for (const module of modules) {
      for (const error of module.errors()) print(module.relativeModuleId, error.message);
      for (const test of module.children.allTests('failed')) {
        const [error] = test.result().errors ?? [];
        print(`${module.relativeModuleId} > ${test.fullName}`, error?.message ?? '');
      }
    }
  }
}

function print(name: string, message: string): void {
  const line = stripVTControlCharacters(message).replaceAll(/\s+/g, ' ');
  console.error(`FAILED ${name}: ${line.slice(0, LONGEST_MESSAGE)}`);
}
