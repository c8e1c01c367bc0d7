import { defineConfig } from 'vitest/config';
import { FailuresLast } from '../src/failures-last.ts';

export default defineConfig({
  root: import.meta.dirname,
  cacheDir: '../node_modules/.vite',
  test: {
    include: ['**/*.test.ts'],
    globalSetup: './global-setup.ts',
    reporters: ['default', new FailuresLast()],
    maxWorkers: 3,
    testTimeout: 400_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: Number(process.env.CONSOLE_PATIENCE ?? 120_000), interval: 100 } },
  },
});
