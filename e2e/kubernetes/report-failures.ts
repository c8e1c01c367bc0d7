import { beforeEach } from 'vitest';
import { Release } from './release.ts';

// A failed test prints the cluster's state, because the cluster is gone by the time anyone reads
// the output.
beforeEach(({ onTestFailed }) => {
  onTestFailed(async () => console.error(await new Release('kafka-gatekeeper').describe()));
});
