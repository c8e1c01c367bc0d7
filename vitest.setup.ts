import * as fc from 'fast-check';

// Property tests use seed 1 unless FUZZ_SEED is set, so that a failure repeats. FUZZ_RUNS is the
// number of cases for each property, which `make fuzz` raises.
fc.configureGlobal({
  seed: Number(process.env.FUZZ_SEED ?? 1),
  numRuns: Number(process.env.FUZZ_RUNS ?? 500),
});
