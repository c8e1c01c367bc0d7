import { defineConfig } from 'vitest/config';
import { FailuresLast } from '../src/failures-last.ts';

/**
 * Each of these files keeps dozens of clients polling. Three at once starve a small machine, until
 * the clients' own timeouts end their sessions, so they run one at a time.
 */
const CROWDED = [
  'audit/{consumers,default-clients,faults,healthy,lost-reports,outages}.test.ts',
  'chaos.test.ts',
];

const patience = {
  maxConcurrency: 8,
  testTimeout: 180_000,
  hookTimeout: 300_000,
  // A failure's one line must show the whole of both values, as CI may keep nothing else.
  chaiConfig: { truncateThreshold: 0 },
  expect: { poll: { timeout: 90_000, interval: 50 } },
};

export default defineConfig({
  root: import.meta.dirname,
  cacheDir: '../node_modules/.vite',
  test: {
    globalSetup: './global-setup.ts',
    reporters: ['default', new FailuresLast()],
    projects: [
      {
        test: {
          ...patience,
          name: 'crowded',
          include: CROWDED,
          maxWorkers: 1,
          sequence: { groupOrder: 1 },
        },
      },
      {
        test: {
          ...patience,
          name: 'light',
          include: ['**/*.test.ts'],
          exclude: CROWDED,
          // These mostly wait for other processes, so more run at once than there may be cores.
          maxWorkers: 3,
          sequence: { groupOrder: 2 },
        },
      },
    ],
  },
});
