import { parseRules } from '@kafka-gatekeeper/rules';
import { parseSchema } from '@kafka-gatekeeper/serde';
import { Registry } from 'prom-client';
import { expect, onTestFinished, test } from 'vitest';
import { SchemaCheck } from '../src/schemas/rule-check.ts';

const HOUR = 3_600_000;

function avro(name: string) {
  const text = JSON.stringify({ type: 'record', name: 'R', fields: [{ name, type: 'long' }] });
  return parseSchema({ format: 'Avro', text });
}

/** A rule on each topic, or on `topic`, which declares the field `cost`. */
function rulesFor(names: string[], previous?: any, topic?: string) {
  const items = names.map((name) => ({
    apiVersion: 'kafka-gatekeeper.io/v1alpha1',
    kind: 'GatekeeperRule',
    metadata: { name },
    spec: { topics: [topic ?? name], fields: [{ name: 'cost', type: 'int' }] },
  }));
  return parseRules(JSON.stringify({ kind: 'List', items }), 'rules.json', { previous });
}

async function start(rules: any, pace: object, answer: () => any, config = {}) {
  const asked: { subject: string; at: number }[] = [];
  const logged: string[] = [];
  const write = (_: object, message: string) => logged.push(message);
  const registry = new Registry();
  const context: any = {
    config,
    log: { warn: write, info: write },
    registry,
    rules: () => rules,
  };
  async function latest(subject: string) {
    asked.push({ subject, at: performance.now() });
    return answer();
  }
  const check = new SchemaCheck(
    context,
    { latest },
    { requestMs: 0, repeatMs: HOUR, retryMs: HOUR, ...pace },
  );
  onTestFinished(() => check.stop());
  await check.start();
  const reload = (names: string[]) => check.rulesChanged((rules = rulesFor(names, rules)));
  return { check, asked, logged, reload, metrics: () => registry.metrics() };
}

const many = (count: number) => Array.from({ length: count }, (_, i) => `r${i}`);

test('follows a schema as it changes, and keeps a warning through an outage', async () => {
  let answer: () => any = () => avro('cost');
  const { check, asked, logged, metrics } = await start(
    rulesFor(['a']),
    { repeatMs: 5, retryMs: 5 },
    () => answer(),
  );
  expect(check.reports()).toEqual([{ name: 'a', state: 'Pending' }]);
  await expect.poll(() => check.reports()).toEqual([]);

  answer = () => avro('costs');
  const problems = [expect.stringMatching(/name: .* no field "cost". Did you mean "costs"/)];
  const mismatch = [{ name: 'a', state: 'Mismatch', count: 1, problems }];
  await expect.poll(() => check.reports()).toEqual(mismatch);
  expect(await metrics()).toContain('kafka_gatekeeper_rule_schema_problems{rule="a"} 1');

  answer = () => Promise.reject(new Error('down'));
  const before = asked.length;
  await expect.poll(() => asked.length).toBeGreaterThan(before + 3);
  expect(check.reports()).toEqual(mismatch);

  answer = () => avro('cost');
  await expect.poll(() => check.reports()).toEqual([]);
  expect(await metrics()).not.toContain('{rule="a"}');
  expect(logged).toEqual([
    'a rule does not fit its schema',
    'cannot compare a rule with its schema',
    'a rule fits its schema again',
  ]);
});

test('says so if the registry has never answered', async () => {
  const { check } = await start(rulesFor(['a']), {}, () => Promise.reject(new Error('down')));
  await expect.poll(() => check.reports()).toEqual([{ name: 'a', state: 'RegistryUnavailable' }]);
});

test('spaces its requests, and takes a new rule before a thousand that wait', async () => {
  const { asked, reload } = await start(rulesFor(many(1000)), { requestMs: 40 }, () => undefined);
  await expect.poll(() => asked.length).toBeGreaterThan(1);
  const before = asked.length;
  reload([...many(1000), 'new']);
  await expect.poll(() => asked.length).toBeGreaterThan(before + 3);
  expect(asked.slice(before, before + 2).map(({ subject }) => subject)).toContain('new-value');
  expect(asked.at(-1)!.at - asked[0]!.at).toBeGreaterThan(30 * (asked.length - 1));
});

test('asks once for a subject that rules share', async () => {
  const { check, asked } = await start(rulesFor(many(20), undefined, 't'), {}, () => avro('cost'));
  await expect.poll(() => check.reports()).toEqual([]);
  expect(asked).toHaveLength(1);
});

test('does not ask again for a rule that a reload leaves as it was, and forgets a removed one', async () => {
  const { check, asked, reload } = await start(rulesFor(['a', 'b']), {}, () => avro('other'));
  const states = () => check.reports().map(({ name, state }) => `${name} ${state}`);
  await expect.poll(states).toEqual(['a Mismatch', 'b Mismatch']);
  reload(['b', 'c']);
  await expect.poll(states).toEqual(['b Mismatch', 'c Mismatch']);
  expect(asked.map(({ subject }) => subject)).toEqual(['a-value', 'b-value', 'c-value']);
});

test('is left to the gateway by a sidecar', async () => {
  const { check } = await start(rulesFor(['a']), {}, () => avro('other'), { sidecar: true });
  expect(check.reports()).toEqual([]);
});
