import { defineConfig } from 'vitest/config';

export default defineConfig({
  root: import.meta.dirname,
  cacheDir: '../node_modules/.vite',
  test: {
    include: ['**/*.test.ts'],
    globalSetup: './global-setup.ts',
    // Tests mostly wait for other processes, so more run at once than a small machine has cores.
    maxWorkers: 3,
    maxConcurrency: 8,
    testTimeout: 180_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 90_000, interval: 50 } },
  },
});
