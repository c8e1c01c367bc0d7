/** Runs one playground trial in a worker thread, which the server can terminate. */
import { parentPort, workerData } from 'node:worker_threads';
import { tryRules, type TrialInput } from './try-rules.ts';

parentPort!.postMessage('loaded');
parentPort!.postMessage(await tryRules(workerData as TrialInput));
