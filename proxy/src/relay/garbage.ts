/**
 * The largest requests leave hundreds of megabytes of garbage each. V8 lets that of several add up,
 * which would pass a pod's memory limit, so long work asks for a collection itself.
 */
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

/** Half of the chart's limit. Ordinary traffic stays below it, and never pays for a collection. */
const SWOLLEN_BYTES = 256 << 20;
const GROWTH_BYTES = 16 << 20;

let collect: (() => void) | undefined;
/** The least that the process has taken since the last collection. */
let least = process.memoryUsage.rss();

export function collectIfSwollen(): void {
  const resident = process.memoryUsage.rss();
  least = Math.min(least, resident);
  if (resident < SWOLLEN_BYTES || resident - least < GROWTH_BYTES) return;
  if (!collect) {
    setFlagsFromString('--expose-gc');
    collect = runInNewContext('gc') as () => void;
  }
  // Twice, because buffers are freed in the background until the next collection begins.
  collect();
  collect();
  least = process.memoryUsage.rss();
}
