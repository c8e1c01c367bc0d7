/**
 * Preloaded into each measured process. On SIGUSR2 it collects garbage, and prints the memory and
 * timers still in use. It is JavaScript, because loading Node's type stripper would add to the
 * memory.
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
  // Garbage is collected twice, because buffers and finalizers are released one turn of the event
  // loop after the collection that found them.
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
