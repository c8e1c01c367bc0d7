/** Runs one playground trial in a worker thread, which the server can terminate. */
import { once } from 'node:events';
import { parentPort, workerData } from 'node:worker_threads';
import type { Lender } from './borrowed-schemas.ts';
import type { FromWorker, WorkerInput } from './playground.ts';
import { tryRules } from './try-rules.ts';

const send = (message: FromWorker): void => parentPort!.postMessage(message);

/** A trial asks one thing at a time, so the next message is the answer. */
async function ask<Answer>(question: FromWorker): Promise<Answer> {
  send(question);
  const [answer] = (await once(parentPort!, 'message')) as [Answer];
  return answer;
}

const lender: Lender = {
  schemas: (topic, queries) => ask({ kind: 'schemas', topic, queries }),
  latest: (subject) => ask({ kind: 'latest', subject }),
};

const { trial, hasRegistry } = workerData as WorkerInput;
send({ kind: 'loaded' });
send({ kind: 'outcome', outcome: await tryRules(trial, hasRegistry ? lender : undefined) });
