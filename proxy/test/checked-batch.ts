/** Checks a batch as the proxy does, with no connection. The rules must all be Observe rules. */
import { buildBatch } from '@kafka-gatekeeper/wire';
import { checkBatch } from '../src/produce/check-batch.ts';
import { VerdictBudget } from '../src/produce/inspect.ts';
import { RequestWaits } from '../src/produce/request-waits.ts';

/** `violationBytes` is what `--max-batch-bytes` sets, and has the same default. */
export function checkedBatch(rules, values: string[], violationBytes = 64 << 20) {
  const gateway = {
    rules: () => rules,
    limits: { maxBatchBytes: 64 << 20, maxBatchRecords: 250_000 },
    quarantine: { withholding: { covers: () => false } },
    extensions: [],
  };
  const context = { gateway, waits: new RequestWaits(), header: { clientId: null } };
  const bytes = buildBatch(values.map((value) => ({ key: null, value: Buffer.from(value) })));
  const sent = { topic: 't', partition: 0, bytes, acks: -1 };
  const work = checkBatch(context, sent, new VerdictBudget(violationBytes));
  let step = work.next();
  while (!step.done) step = work.next();
  return step.value.result;
}
