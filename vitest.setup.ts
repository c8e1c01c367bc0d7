import * as fc from 'fast-check';

// Seeded, so that a failure repeats. `make fuzz` raises the count, and takes another seed.
fc.configureGlobal({
  seed: Number(process.env.FUZZ_SEED ?? 1),
  numRuns: Number(process.env.FUZZ_RUNS ?? 500),
});
