/** Stands in for the monitors' thread, which cannot be made to die or hang on request. */
import { parentPort } from 'node:worker_threads';

const series = [{ rule: 'costs', monitor: 'alive', topic: 'costs', owner: 'a', state: 'failing' }];
setInterval(() => parentPort!.postMessage({ kind: 'report', report: { series } }), 50);

parentPort!.on('message', ({ id, question }) => {
  if (question.by === 'dies') throw new Error('a bug');
  if (question.by === 'hangs') Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  parentPort!.postMessage({ kind: 'answer', id });
});
