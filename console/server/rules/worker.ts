/** Runs one trial, in a thread that can be ended from outside. */
import { parentPort, workerData } from 'node:worker_threads';
import type { Trial } from './schemas.ts';
import { tryRules } from './try-rules.ts';

parentPort!.postMessage('loaded');
parentPort!.postMessage(tryRules(workerData as Trial));
