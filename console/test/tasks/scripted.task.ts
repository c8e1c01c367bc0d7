/** A task that misbehaves on request, as no real topic can make one do. */
import { once } from 'node:events';
import { runTask } from '../../server/records/task.ts';

await runTask(async (behaviour: string, read) => {
  read.report({ done: 1, total: 2 });
  if (behaviour === 'spin') for (;;);
  if (behaviour === 'grow') for (const kept = []; ;) kept.push(Array(1e5).fill(0));
  if (behaviour === 'fail') throw new Error('it failed');
  if (behaviour === 'wait') await once(read.timeUp, 'abort');
  return read.topic;
});
