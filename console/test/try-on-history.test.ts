import { recordView } from '@kafka-gatekeeper/rules';
import { expect, test } from 'vitest';
import { historyReport } from '../server/trials/schemas.ts';
import { tryOnHistory } from '../server/trials/try-on-history.ts';

const RULE = `apiVersion: kafka-gatekeeper.io/v1alpha1
kind: GatekeeperRule
metadata: {name: costs}
spec:
  topics: [costs]
  fields: [{name: cost, type: int, rule: cost >= 0}]
`;

/** A read of four offsets, whose time runs out after the first. */
function shortRead() {
  const time = new AbortController();
  async function* read(signal) {
    yield [{ place: { partition: 0, offset: 0 }, view: recordView({ value: '{"cost":-1}' }) }];
    time.abort();
    signal.throwIfAborted();
  }
  const source = {
    read,
    progress: () => ({ done: 1, total: 4 }),
    warnings: () => ['7 of the offsets gave no record'],
  };
  return { timeUp: time.signal, narrowed: true, open: async () => source };
}

const tryRule = (rules, changes = {}) =>
  tryOnHistory(
    { rules, topic: 'costs', lent: [], subjects: ['costs-value'], ...changes },
    shortRead(),
  );

test('a trial that runs out of time reports what it has, and says what that is', async () => {
  const report = historyReport.parse(await tryRule(RULE));
  expect(report.comparison.newlyFailing.records).toBe(1);
  expect(report.warnings).toEqual([
    expect.stringContaining('25% of the range'),
    'some records of the range may not have been read',
    expect.stringContaining('your grants'),
  ]);
});

test("a rule that does not load, is for another topic or names another's subject is refused", async () => {
  await expect(tryRule(RULE.replace('cost >=', 'cots >='))).rejects.toThrow(/Line 6.*cots/s);
  await expect(tryRule(RULE, { topic: 'orders' })).rejects.toThrow('no rule here applies');
  await expect(tryRule(`${RULE}  schema: {subject: wages-value}\n`)).rejects.toThrow('Only admins');
});
