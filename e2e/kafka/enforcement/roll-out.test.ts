/** One rule whose checks have different actions, with exemptions and an alert threshold. */
import { expect, onTestFinished, test } from 'vitest';
import { ErrorCode } from '@kafka-gatekeeper/wire';
import { findMonitoringTools, startAlerting } from '../../kubernetes/monitoring.ts';
import {
  freshTopic,
  sharedBootstrap,
  startProxy,
  storedRecords,
  waitFor,
} from '../../src/index.ts';
import { costRule } from '../billing.ts';
import { batchOf, RawClient } from '../proxy/raw-client.ts';
import { scene } from '../proxy/setup.ts';
import { replayScene, servedValues } from '../replay/setup.ts';

const upstream = sharedBootstrap();

const mixedActions = (currencyAction) => ({
  fields: [
    { name: 'note', type: 'string' },
    { name: 'currency', type: 'string', rule: 'size(currency) == 3', action: currencyAction },
    { name: 'cost', type: 'double', rule: 'cost >= 0', action: 'Reject' },
  ],
});
const record = (fields = {}) =>
  JSON.stringify({ team: 'web', note: '', currency: 'USD', cost: 1, ...fields });

test("in an Observe rule, each check's action applies, and its withholding outlasts it", async () => {
  const { topic, letters, proxy, client, replay, release } = await replayScene('Observe');
  const setCurrencyAction = (action) =>
    proxy.setRules([
      costRule('cost', [topic], { ...mixedActions(action), deadLetter: { topic: letters } }),
    ]);
  await setCurrencyAction('Quarantine');
  const [good, observed] = [record(), record({ note: 1 })];
  const [withheld, rejected] = [record({ currency: 'euro' }), record({ note: 1, cost: -1 })];

  expect(await client.produce(topic, batchOf([good, observed, withheld]))).toMatchObject({
    errorCode: ErrorCode.NONE,
  });
  expect(await client.produce(topic, batchOf([rejected]))).toMatchObject({
    errorCode: ErrorCode.INVALID_RECORD,
    errorMessage: expect.stringContaining('fails cost of test/cost'),
  });
  expect((await client.produce(topic, batchOf(['garbage']))).errorCode).toBe(
    ErrorCode.INVALID_RECORD,
  );

  const stored = await storedRecords(upstream, topic);
  expect(stored.map(({ value, headers }) => [value, headers.length])).toEqual([
    [good, 0],
    [observed, 0],
    [withheld, 1],
  ]);
  expect(await servedValues(client, topic)).toEqual([good, observed]);
  const fates = async () =>
    (await storedRecords(upstream, letters)).map(({ value, headers }) => [
      value,
      JSON.parse(headers.at(-1)[1]).fate,
    ]);
  await expect.poll(fates).toEqual([
    [observed, 'delivered'],
    [withheld, 'withheld'],
    [rejected, 'refused'],
    ['garbage', 'refused'],
  ]);
  expect((await release()).stderr).toContain('test/cost still quarantines');

  await setCurrencyAction('Observe');
  expect(await servedValues(client, topic)).toEqual([good, observed]);
  expect(await replay()).toMatchObject({ replayed: 1, skipped: { invalid: 2, delivered: 1 } });
  expect(await servedValues(client, topic)).toEqual([good, observed, withheld]);
  expect(await release()).toMatchObject({ code: 0 });
});

test('an exemption lets one owner through, is counted, and ends with no reload', async () => {
  const { topic, proxy, client } = await scene();
  const send = async (team) =>
    (await client.produce(topic, batchOf([record({ team, cost: -1 })]))).errorCode;
  // On a slow machine the exemption may end before the record arrives, so it is given longer.
  let end;
  let leadMs = 1000;
  do {
    leadMs *= 2;
    end = Date.now() + leadMs;
    const exemptions = [{ owner: 'legacy', checks: ['cost'], until: new Date(end).toISOString() }];
    await proxy.setRules([costRule('cost', [topic], { ...mixedActions('Mark'), exemptions })]);
  } while ((await send('legacy')) !== ErrorCode.NONE && Date.now() >= end);
  expect(await send('web')).toBe(ErrorCode.INVALID_RECORD);

  await waitFor('the end of the exemption', () => Date.now() >= end);
  expect(await send('legacy')).toBe(ErrorCode.INVALID_RECORD);
  expect(await storedRecords(upstream, topic)).toMatchObject([{ headers: [] }]);
  const metrics = await proxy.metrics();
  expect(metrics.sumBy('owner', 'exempt_violations_total', { check: 'cost' })).toEqual({
    legacy: 1,
  });
  expect(metrics.sumBy('owner', 'exemption_end_timestamp_seconds')).toEqual({ legacy: end / 1000 });
});

test("over two proxies, only the owner above its rule's threshold is alerted", async ({ skip }) => {
  skip(!findMonitoringTools(), 'Prometheus and Alertmanager are not on PATH');
  const topic = await freshTopic(upstream, 'threshold', { replicas: [[2]] });
  const exemptions = [{ owner: 'finops', until: '2999-01-01' }];
  const rules = [costRule('cost', [topic], { alert: { above: 0.1, for: '4s' }, exemptions })];
  const proxies = await Promise.all([1, 2].map(() => startProxy({ upstream, rules })));
  for (const proxy of proxies) onTestFinished(() => proxy.kill());

  const records = (team, count, cost) => Array(count).fill(record({ team, cost }));
  const batches = [
    [...records('payments', 20, -1), ...records('search', 5, -1), ...records('finops', 50, -1)],
    [...records('payments', 80, 1), ...records('search', 95, 1)],
  ];
  for (const [index, proxy] of proxies.entries()) {
    using client = await RawClient.connect(proxy.brokerPort(2));
    await client.produce(topic, batchOf(batches[index]));
  }

  const targets = proxies.map(({ adminUrl }) => new URL(adminUrl).host);
  const static_configs = [{ targets, labels: { component: 'proxy' } }];
  const alerting = await startAlerting({
    scrapeConfigs: [{ job_name: 'kafka-gatekeeper', static_configs }],
  });
  onTestFinished(() => alerting.stop());
  const summary = `20% of the records from payments to ${topic} break test/cost`;
  const paged = await waitFor('the alert', () =>
    alerting.notifications.find(({ annotations }) => annotations.summary === summary),
  );
  expect(paged).toMatchObject({ receiver: 'payments', status: 'firing' });
  const firing = await alerting.query('ALERTS{alertstate="firing", owner!="platform"}');
  expect(firing.map(({ labels }) => [labels.alertname, labels.owner])).toEqual([
    ['KafkaGatekeeperRuleThresholdExceeded', 'payments'],
  ]);
});
