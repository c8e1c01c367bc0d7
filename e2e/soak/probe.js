/**
 * Preloaded into each watched process. On SIGUSR2 it collects garbage, and says what is left.
 * It is JavaScript because loading the type stripper would add to the memory that it measures.
 */
import { createHook } from 'node:async_hooks';
import { setImmediate as nextTurn } from 'node:timers/promises';

// process.getActiveResourcesInfo() would miss the timers that are unref'd.
const timers = new Set();
createHook({
  init(id, type) {
    if (type === 'Timeout') timers.add(id);
  },
  destroy: (id) => void timers.delete(id),
  trackPromises: false,
}).enable();

let readings = 0;

async function report() {
  // Twice, since buffers and finalizers are released a turn after the collection that found them.
  for (let pass = 0; pass < 2; pass++) {
    gc();
    await nextTurn();
  }
  const { heapUsed: heap, external: buffers, rss: resident } = process.memoryUsage();
  console.log(
    JSON.stringify({ reading: ++readings, heap, buffers, resident, timers: timers.size }),
  );
}

process.on('SIGUSR2', () => void report());
