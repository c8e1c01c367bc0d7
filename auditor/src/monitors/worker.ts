/** The monitors' thread. An error that nothing catches ends it, and the main thread starts another. */
import { parentPort, workerData } from 'node:worker_threads';
import { loadRules, watchRules } from '@kafka-gatekeeper/rules';
import { SchemaRegistry } from '@kafka-gatekeeper/serde';
import { createLogger } from '@kafka-gatekeeper/service';
import { messageOf } from '@kafka-gatekeeper/wire';
import type { FromWorker, MonitorOptions, Question, ToWorker } from './messages.ts';
import { MonitorRun } from './monitor-run.ts';

const REPORT_EVERY_MS = 500;
/** With very many series, reports become rarer, so that they take at most this share of the time. */
const REPORTING_SHARE = 0.05;

const options = workerData as MonitorOptions;
const { rulesPath, gateway, schemaRegistry } = options;
const send = (message: FromWorker): void => parentPort!.postMessage(message);

const registry = schemaRegistry && new SchemaRegistry(schemaRegistry);
// Compiled rules cannot pass between threads, so this one loads the same files.
const current = await loadRules(rulesPath!, { gateway, decoding: { registry } });
const run = new MonitorRun(options, current, createLogger(options.logLevel), registry);
// The main thread logs a reload that fails.
watchRules(rulesPath!, { gateway, current, onLoad: (rules) => run.setRules(rules), onError() {} });

function keepReporting(): void {
  const began = performance.now();
  send({ kind: 'report', report: run.report() });
  const tookMs = performance.now() - began;
  setTimeout(keepReporting, Math.max(REPORT_EVERY_MS, tookMs / REPORTING_SHARE));
}

async function answerTo(question: Question): Promise<unknown> {
  if (question.kind === 'stop') return run.stop();
  if (question.kind === 'history') return run.windowsOf(question.series);
  await run.acknowledge(question.series, question.by);
  return send({ kind: 'report', report: run.report() });
}

parentPort!.on('message', ({ id, question }: ToWorker) => {
  answerTo(question).then(
    (answer) => send({ kind: 'answer', id, answer }),
    (error: unknown) => send({ kind: 'refusal', id, cause: messageOf(error) }),
  );
});
keepReporting();
await run.run();
