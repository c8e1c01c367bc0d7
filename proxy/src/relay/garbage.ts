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
/** Above this resident size, long work does not enlarge V8's young generation. */
const ROOMY_BYTES = 128 << 20;
const HOLD_MS = 1000;

let isYoungGenerationHeld = false;
let collect: (() => void) | undefined;
/** The lowest resident memory that was seen since the last forced collection. */
let lowestResident = process.memoryUsage.rss();

/**
 * V8 doubles its young generation when many objects survive, as those of a large request do until it
 * is answered. That would add 100 MiB for room which ordinary requests do not need.
 */
export function holdYoungGeneration(resident: number): void {
  if (isYoungGenerationHeld || resident < ROOMY_BYTES) return;
  isYoungGenerationHeld = true;
  setFlagsFromString('--semi-space-growth-factor=1');
  setTimeout(() => {
    isYoungGenerationHeld = false;
    setFlagsFromString('--semi-space-growth-factor=2');
  }, HOLD_MS).unref();
}

export function collectGarbageIfNeeded(resident = process.memoryUsage.rss()): void {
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
