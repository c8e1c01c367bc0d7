import { readdirSync, readFileSync } from 'node:fs';
import type { Child } from '../../src/index.ts';

export interface Counts {
  records: number;
  violations: number;
}

/** A proxy under test, which stands between the load and the broker. */
export interface Contender {
  readonly child: Child;
  readonly port: number;
  /** The CA certificate to trust, if the port uses TLS. */
  readonly ca?: string;
  /** How long the proxy must run under load before it reaches its full speed. */
  readonly warmUpSeconds: number;
  /** What the proxy has counted on a topic so far. Left out for a proxy that counts nothing. */
  counts?(topic: string): Promise<Counts>;
}

/** Nanoseconds on a CPU, in user and kernel mode, by thread. Linux only. */
function threadTimes({ process: { pid } }: Child): Map<string, number> {
  const times = new Map<string, number>();
  for (const thread of readdirSync(`/proc/${pid}/task`)) {
    try {
      times.set(
        thread,
        Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, 'utf8')),
      );
    } catch {
      // The thread has just ended.
    }
  }
  return times;
}

/** Returns a function that gives the CPU seconds that the process has used since this call. */
export function startCpuClock(child: Child): () => number {
  const before = threadTimes(child);
  return () =>
    threadTimes(child)
      .entries()
      .reduce((sum, [thread, time]) => sum + time - (before.get(thread) ?? 0), 0) / 1e9;
}

export function peakResidentMiB({ process: { pid } }: Child): number {
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]) / 1024;
}
