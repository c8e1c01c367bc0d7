/** Runs one of the benchmarks beside this file in a thread with the auditor's default limits. */
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { heapLimits } from '../../../auditor/src/monitors/monitor-thread.ts';

const BUDGET_BYTES = 512 * 2 ** 20;

const [name] = process.argv.slice(2);
const worker = new Worker(new URL(`${name}.ts`, import.meta.url), {
  workerData: BUDGET_BYTES,
  resourceLimits: heapLimits(BUDGET_BYTES),
});
[process.exitCode] = await once(worker, 'exit');
