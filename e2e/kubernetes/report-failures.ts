import { beforeEach } from 'vitest';
import { Release } from './release.ts';

// The cluster is gone by the time that anyone reads the output.
beforeEach(({ onTestFailed }) => {
  onTestFailed(async () => console.error(await new Release('kafka-gatekeeper').describe()));
});
