import { readdirSync, readFileSync } from 'node:fs';
import type { Child } from '../../src/index.ts';

export interface Counts {
  records: number;
  violations: number;
}

/** A process between the load and the broker. */
export interface Contender {
  readonly child: Child;
  readonly port: number;
  /** The authority to trust, if the port speaks TLS. */
  readonly ca?: string;
  /** How long it needs under a load to reach its full speed. */
  readonly warmUpSeconds: number;
  /** What it has counted on a topic so far, if it counts. */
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
