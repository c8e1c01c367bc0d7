import { defineConfig } from 'vitest/config';

// Unit tests need nothing but Node.js. The suites on real components have their configs in e2e/.
export default defineConfig({
  test: {
    include: [
      '{crds,proxy,operator,auditor,console,cli}/test/**/*.test.ts',
      'packages/*/test/**/*.test.ts',
      'e2e/{compatibility,simulator,soak}/*.test.ts',
    ],
    // The default leaves a core free, which on two cores halves the speed.
    maxWorkers: '100%',
    setupFiles: './vitest.setup.ts',
    testTimeout: process.env.FUZZ_RUNS ? 0 : 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
  },
});
