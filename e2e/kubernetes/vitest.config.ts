import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';
import { FailuresLast } from '../src/failures-last.ts';

class ByName extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    return files.toSorted((a, b) => a.moduleId.localeCompare(b.moduleId));
  }
}

export default defineConfig({
  root: import.meta.dirname,
  cacheDir: '../node_modules/.vite',
  test: {
    include: ['tests/*.test.ts'],
    setupFiles: './report-failures.ts',
    // One process and one installation serve all files, and the destructive ones come last.
    isolate: false,
    fileParallelism: false,
    sequence: { sequencer: ByName },
    reporters: ['verbose', new FailuresLast()],
    testTimeout: 300_000,
    hookTimeout: 400_000,
    expect: { poll: { timeout: 120_000, interval: 200 } },
  },
});
