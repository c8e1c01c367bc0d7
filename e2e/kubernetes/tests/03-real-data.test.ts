/** The parts of a rule that the API server could prune, refuse or change on their way to a proxy. */
import { expect, test } from 'vitest';
import { freshTopic, scrape } from '../../src/index.ts';
import { installation } from '../installation.ts';
import {
  apply,
  applyAndWait,
  conditionOf,
  costSpec,
  kubectl,
  rule,
  waitUntil,
} from '../kubectl.ts';
import { pinnedProducer } from '../traffic.ts';

const { kafka, release } = await installation();

const ordersRule = (topic: string) => `
apiVersion: kafka-gatekeeper.io/v1alpha1
kind: GatekeeperRule
metadata: {name: orders, namespace: team-a}
spec:
  topics: [${topic}]
  root: payload.after
  when: self.payload.op != "d"
  owner:
    key: account
    ignoreCase: true
    map: {1001: payments, old: legacy}
  lists:
    currencies: {values: [USD, EUR]}
  fields:
    - {name: total, type: decimal, rule: 'total == items.map(i, i.price).sum()'}
    - {name: currency, type: string, rule: currency in lists.currencies}
    - {name: at, type: timestamp, formats: [sql, epochMillis]}
    - {name: items, type: list}
    - {name: "items[].price", type: decimal, rule: it >= 0, action: Reject}
  exemptions:
    - {owner: legacy, checks: [currency], until: "2099-01-01T00:00:00Z", reason: migration}
  alert: {above: 0.01, for: 10m}
  monitors:
    - {name: once, unique: {fields: [at], window: 24h}}
`;

function order(changes: object, op = 'c') {
  const items = [{ price: 0.1 }, { price: 0.2 }];
  const good = { account: '1001', total: '0.3', currency: 'USD', at: '2026-05-01 12:00:00', items };
  return JSON.stringify({ payload: { op, after: { ...good, ...changes } } });
}

test('a rule for real data means the same after kubectl apply, to the proxy and the auditor', async () => {
  const topic = await freshTopic(kafka.bootstrap, 'granted-orders');
  await kubectl('apply -f -', { input: ordersRule(topic) });
  await waitUntil('Ready', 'team-a', 'gkr/orders');
  const [proxy] = await release.readyPods('proxy');
  await using producer = await pinnedProducer(proxy!);
  const send = (value: string) => producer.send(topic, value);

  await send(order({}));
  await send(order({ total: 'none' }, 'd'));
  await send(order({ total: '0.30000000000000004', at: 1_777_636_801_000 }));
  await send(order({ account: ' OLD', currency: 'XXX' }));
  await expect(send(order({ total: -1, items: [{ price: -1 }] }))).rejects.toThrow();

  const metrics = await scrape(`http://${proxy!.status.podIP}:9464`);
  const payments = { topic, owner: 'payments' };
  expect(metrics.sum('violations_total', { topic })).toBe(2);
  expect(metrics.sumBy('check', 'violations_total', payments)).toEqual({
    total: 1,
    'items[].price': 1,
  });
  expect(metrics.sum('exempt_violations_total', { topic, owner: 'legacy' })).toBe(1);
  expect(metrics.sum('rule_alert_above_ratio', { rule: 'team-a/orders' })).toBe(0.01);

  // The monitor starts at the topic's end, so the duplicate is sent until the monitor has seen it.
  const [auditor] = await release.readyPods('auditor');
  const failing = async () => {
    await send(order({}));
    const seen = await scrape(`http://${auditor!.status.podIP}:9464`);
    return seen.sum('monitor_failing', { topic, monitor: 'once' });
  };
  await expect.poll(failing, { interval: 1000 }).toBeGreaterThan(0);
  await kubectl('delete gkr orders -n team-a');
});

test('a mistake that only the compiler sees is in the status, with its place', async () => {
  const fields = [{ name: 'at', type: 'timestamp', formats: ['sql'], zone: 'Europe/Nowhere' }];
  const checks = [{ name: 'known', rule: 'kafka.key in lists.acounts' }];
  const lists = { accounts: { values: ['1'] } };
  await applyAndWait(
    rule('team-a', 'mistaken', { topics: ['t'], fields, checks, lists }),
    'Stalled',
  );
  const { reason, message } = await conditionOf('Stalled', 'gkr mistaken -n team-a');
  expect(reason).toBe('InvalidSpec');
  expect(message).toContain('spec.fields[0].zone');
  expect(message).toMatch(/spec\.checks\[0\]\.rule: unknown list acounts. Did you mean "accounts"/);
  await kubectl('delete gkr mistaken -n team-a');
});

test("a check's action needs the same grant as the rule's", async () => {
  const checks = [{ name: 'strict', rule: 'cost < 5', action: 'Reject' }];
  await apply([rule('team-b', 'sly', { ...costSpec('sly'), checks })]);
  await waitUntil('Stalled', 'team-b', 'gkr/sly');
  expect(await conditionOf('Stalled', 'gkr sly -n team-b')).toMatchObject({
    reason: 'NotGranted',
    message: expect.stringMatching(/spec\.checks\[0\]\.action Reject needs the Enforce grant/),
  });
  await kubectl('delete gkr sly -n team-b');
});
