/**
 * The largest requests leave hundreds of megabytes of garbage each. V8 lets the garbage of several
 * add up, which would exceed a pod's memory limit. So long work forces a collection.
 */
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

/**
 * No collection is forced below this resident size, which ordinary traffic does not reach. It is
 * half of the Helm chart's memory limit.
 */
const HIGH_MEMORY_BYTES = 256 << 20;
const GROWTH_BYTES = 16 << 20;

let collect: (() => void) | undefined;
/** The lowest resident memory that was seen since the last forced collection. */
let lowestResident = process.memoryUsage.rss();

export function collectGarbageIfNeeded(): void {
  const resident = process.memoryUsage.rss();
  lowestResident = Math.min(lowestResident, resident);
  if (resident < HIGH_MEMORY_BYTES || resident - lowestResident < GROWTH_BYTES) return;
  if (!collect) {
    setFlagsFromString('--expose-gc');
    collect = runInNewContext('gc') as () => void;
  }
  // V8 frees buffers in the background, and only the next collection waits for that to finish.
  collect();
  collect();
  lowestResident = process.memoryUsage.rss();
}
