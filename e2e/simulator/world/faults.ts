import type { Random } from './random.ts';

/** Each kind of fault, and its chance to strike in a history that has it. */
export const FAULTS = {
  /** In each second, for each group and partition. */
  seek: 0.03,
  /** In each second, for each group. */
  reset: 0.015,
  'stop-group': 0.01,
  /** In each second, for each partition. */
  retention: 0.03,
  'unclean-election': 0.015,
  compaction: 0.3,
  /** For each batch. */
  'corrupt-produce': 0.02,
  'corrupt-fetch': 0.01,
  'direct-producer': 0.4,
  /** For each consumer that starts. */
  bypass: 0.3,
  /** For each proxy that starts. */
  overload: 0.7,
  /** In each second, for each proxy. */
  'kill-proxy': 0.01,
  'cut-off-proxy': 0.01,
  /** In each second. */
  recreate: 0.01,
  'kill-auditor': 0.02,
  replay: 0.1,
  garbage: 0.1,
  /** For the whole history. */
  'shared-id': 1,
};

export type Fault = keyof typeof FAULTS;

const KINDS = Object.keys(FAULTS) as Fault[];

/** In every fifth history nothing fails, and in every other one of those the client ids are shared. */
export function chooseFaults(seed: number, random: Random): Set<Fault> {
  if (seed % 10 === 0) return new Set(['shared-id']);
  if (seed % 5 === 0) return new Set();
  const share = random.pick([0.1, 0.2, 0.4]);
  return new Set([random.pick(KINDS), ...KINDS.filter(() => random.chance(share))]);
}
