import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { REMEDIES } from '../../../packages/ledger/src/view/remedies.ts';
import { consume } from '../../kafka/audit/traffic.ts';
import {
  createTopics,
  freshTopic,
  openConsumer,
  ROOT,
  waitFor,
  withAdmin,
} from '../../src/index.ts';
import { CONSOLE_URL, installation, monitoring } from '../installation.ts';
import {
  apply,
  applyAndWait,
  costSpec,
  get,
  kubectl,
  policy,
  restrictedNamespace,
  rule,
  shell,
  waitUntil,
} from '../kubectl.ts';
import { CHART } from '../release.ts';
import { pinnedProducer, produce, record, reportsBeside } from '../traffic.ts';

const { kafka, release, bootstrap } = await installation();
const prometheus = await monitoring();

const topic = await freshTopic(kafka.bootstrap, 'alerting');
const audited = await freshTopic(kafka.bootstrap, 'audited');
const doubted = await freshTopic(kafka.bootstrap, 'doubted');
const DAY_SECONDS = 86_400;
const until = new Date(Date.now() + 10 * DAY_SECONDS * 1000).toISOString();
const exemptions = [{ owner: 'legacy', checks: ['cost'], until }];
await applyAndWait(rule('team-a', 'alerting', { ...costSpec(topic), exemptions }));
// Alerts take the console's URL from an operator metric. The previous test file replaced the
// operator's pods, so Prometheus must scrape a new one first.
await waitFor("a scrape of the console's address", async () => {
  const pods = (await release.readyPods('operator')).map(({ metadata }) => metadata.name);
  const series = await prometheus.query('kafka_gatekeeper_operator_info{console_url!=""}');
  return series.some(({ labels }) => pods.includes(labels.pod!));
});

const alertsOn = (name: string) =>
  prometheus.notifications.filter(({ labels }) => labels.topic === name);
/**
 * The notifications for a topic and owner, as "receiver status", in order and without consecutive
 * repeats.
 */
const told = (name: string, owner: string) =>
  alertsOn(name)
    .filter(({ labels }) => labels.owner === owner)
    .map(({ receiver, status }) => `${receiver} ${status}`)
    .filter((entry, index, all) => entry !== all[index - 1]);

async function scraped(pod: string) {
  await waitFor(
    `a scrape of ${pod}`,
    async () => (await prometheus.query(`up{pod="${pod}"} == 1`)).length,
  );
}

test.concurrent("a new owner's first bad record reaches that owner alone, resolves, and does so again after a restart", async ({
  expect,
}) => {
  const [first, ...others] = await release.readyPods('proxy');
  await scraped(first!.metadata.name);
  {
    await using producer = await pinnedProducer(first!);
    await producer.send(topic, record('search', 1));
    await producer.send(topic, record('legacy', -1));
    await producer.send(topic, record('payments', -1));
    await producer.send(topic, record('new "team" / 1', -1));
  }
  await expect.poll(() => told(topic, 'payments')).toEqual(['payments firing']);
  await expect.poll(() => told(topic, 'new "team" / 1')[0]).toBe('fallback firing');
  const links = new Set(alertsOn(topic).map(({ annotations }) => annotations.console_url));
  expect(links).toEqual(
    new Set([`${CONSOLE_URL}/owners/payments`, `${CONSOLE_URL}/owners/new%20%22team%22%20%2F%201`]),
  );

  await skipReported;
  await kubectl(`delete pod ${first!.metadata.name} -n ${release.name} --wait=false`);
  await expect
    .poll(() => told(topic, 'payments'))
    .toEqual(['payments firing', 'payments resolved']);
  const known = [first!, ...others].map(({ metadata }) => metadata.uid);
  const fresh = await waitFor('the new proxy', async () =>
    (await release.readyPods('proxy')).find(({ metadata }) => !known.includes(metadata.uid)),
  );
  await scraped(fresh.metadata.name);
  await using producer = await pinnedProducer(fresh);
  await producer.send(topic, record('payments', -1));
  await expect
    .poll(() => told(topic, 'payments').slice(0, 3))
    .toEqual(['payments firing', 'payments resolved', 'payments firing']);
  expect(told(topic, 'search')).toEqual([]);
  expect(told(topic, 'legacy')).toEqual([]);
});

const skip = Promise.withResolvers<void>();
/**
 * No proxy may be restarted before this resolves, because the audit test needs its connections and
 * every proxy's reports.
 */
const skipReported = skip.promise;
const summary = async () => (await get<any>('auditpolicy audited -n team-a')).status.summary;

test.concurrent("a skip reaches the policy owner's receiver and the policy's status", async ({
  expect,
  onTestFinished,
}) => {
  onTestFinished(() => skip.resolve());
  const spec = {
    topics: [audited],
    owner: 'finops',
    consumerGroups: ['warehouse', 'absent'],
    deadline: '5s',
  };
  await applyAndWait(policy('team-a', 'audited', { ...spec, reportEvery: { interval: '500ms' } }));
  const tenMore = () =>
    produce(
      bootstrap,
      audited,
      Array.from({ length: 10 }, (_, i) => record('search', i)),
    );
  const member = () =>
    openConsumer('java', {
      bootstrap,
      topics: [audited],
      group: 'warehouse',
      properties: { 'client.id': 'warehouse' },
    });

  await tenMore();
  {
    await using consumer = await member();
    await consumer.read(10);
    await consumer.commit();
  }
  await tenMore();
  await withAdmin(bootstrap, (admin) =>
    admin.setOffsets({
      groupId: 'warehouse',
      topic: audited,
      partitions: [{ partition: 0, offset: '20' }],
    }),
  );

  const findings = () =>
    alertsOn(audited).filter(({ labels }) => labels.alertname === 'KafkaGatekeeperAuditFinding');
  await expect
    .poll(() => findings()[0])
    .toMatchObject({
      receiver: 'finops',
      labels: { group: 'warehouse', verdict: 'skipped', policy: 'team-a/audited' },
      annotations: { console_url: `${CONSOLE_URL}/audit` },
    });
  expect(new Set(alertsOn(audited).map(({ receiver }) => receiver))).toEqual(new Set(['finops']));
  // The stall of the absent group is the second finding.
  await expect.poll(summary).toMatchObject({ partitions: 1, openFindings: 2, stalledGroups: 1 });
});

test("a group that goes around the gateway reaches its owner's receiver, with the remedy", async () => {
  const spec = { topics: [doubted], owner: 'search', reportEvery: { interval: '500ms' } };
  await applyAndWait(
    policy('team-a', 'doubted', { ...spec, consumerGroups: ['direct'], deadline: '1h' }),
  );
  // The test waits until every proxy reports on the topic. Before that, the auditor cannot rule out
  // that a commit went through a proxy that did not have the policy yet.
  await waitFor('two flushes of each proxy, and then two rounds', async () => {
    const reports = await reportsBeside(kafka.bootstrap, doubted);
    const flushes = reports.filter((it) => it.kind === 'flush' && it.topics.includes(doubted));
    const seconds = (await release.readyPods('proxy')).map(
      ({ metadata }) => flushes.filter(({ host }) => host === metadata.name)[1],
    );
    const last = Math.max(...seconds.map((it) => (it ? reports.indexOf(it) : Infinity)));
    return reports.slice(last).filter(({ kind }) => kind === 'round').length >= 2;
  });
  await produce(bootstrap, doubted, [record('search', 1), record('search', 2)]);
  await consume(kafka.bootstrap, { topic: doubted, group: 'direct', until: 2 });
  await expect
    .poll(() => alertsOn(doubted)[0])
    .toMatchObject({
      receiver: 'search',
      status: 'firing',
      labels: {
        alertname: 'KafkaGatekeeperOffsetsUnverifiable',
        group: 'direct',
        reason: 'bypass',
      },
      annotations: {
        summary: `100% of the recent offsets of group direct on ${doubted} are unverifiable: bypass`,
        description: expect.stringContaining(REMEDIES.bypass),
        console_url: `${CONSOLE_URL}/audit`,
      },
    });
});

const dashboard = JSON.parse(readFileSync(join(CHART, 'generated/dashboard.json'), 'utf8'));
const fill = (text: string, values: Record<string, string>) =>
  text.replace(
    /\$(\w+)/g,
    (_, name) => ({ __range: '1h', __rate_interval: '1h', gateway: 'default', ...values })[name]!,
  );

test('every query of the dashboard returns what happened', async () => {
  const variables = {
    owner: 'payments|search|finops|legacy',
    topic: `${topic}|${audited}|${doubted}`,
  };
  const series = (labels: object, value: unknown) => ({ labels, value });
  const one = (value: unknown) => [series({}, value)];
  const perProxy = expect.arrayContaining([
    series({ pod: expect.stringContaining('-proxy-') }, expect.any(Number)),
  ]);
  const expected: Record<string, unknown> = {
    Records: one(4),
    'Bad records': one(2),
    'Failure rate': one(2 / 4),
    'Bad records by owner': expect.arrayContaining([
      series({ owner: 'payments' }, 2),
      series({ owner: 'search' }, 0),
    ]),
    'Failure rate by topic': [series({ topic }, 2 / 4)],
    'Failing checks': [
      series(
        { owner: 'payments', topic, rule: 'team-a/alerting', check: 'cost', reason: 'expression' },
        2,
      ),
    ],
    'Exempt violations': [
      series({ owner: 'legacy', topic, rule: 'team-a/alerting', check: 'cost' }, 1),
    ],
    'Time left of exemptions': expect.arrayContaining([
      series(
        { owner: 'legacy', rule: 'team-a/alerting', check: 'cost' },
        expect.closeTo(10 * DAY_SECONDS, -4),
      ),
    ]),
    'Open findings': [
      series({ owner: 'finops', topic: audited, group: 'warehouse', verdict: 'skipped' }, 1),
    ],
    'Stalled partitions': [series({ owner: 'finops', topic: audited, group: 'absent' }, 1)],
    'Unverifiable share': [series({ topic: doubted, group: 'direct', reason: 'bypass' }, 1)],
    'Offsets by verdict': expect.arrayContaining([
      series({ verdict: 'skipped' }, 10),
      series({ verdict: 'complete' }, 10),
    ]),
    'Proxies up': one(3),
    'Proxies on stale rules': one(0),
    'Uninspected batches': one(0),
    Connections: perProxy,
    CPU: perProxy,
    'Proxies without the registry': one(0),
    'Records without a schema': one(0),
    'Lost records': one(0),
    'Held connections': perProxy,
    // This gateway has no registry.
    'Registry requests': [],
    'Cached schemas': [],
  };
  const panels = dashboard.panels.filter(({ targets }: any) => targets);
  const results = async () =>
    Object.fromEntries(
      await Promise.all(
        panels.map(async ({ title, targets }: any) => [
          title,
          await prometheus.query(fill(targets[0].expr, variables)),
        ]),
      ),
    );
  await expect.poll(results, { interval: 1000 }).toEqual(expected);

  const choices: Record<string, string[]> = {};
  for (const { name, query } of dashboard.templating.list.filter(
    ({ type }: any) => type === 'query',
  )) {
    const match = fill(/^label_values\((.*), \w+\)$/.exec(query)![1]!, { owner: 'finops' });
    choices[name] = await prometheus.api(`label/${name}/values`, { 'match[]': match });
  }
  expect(choices).toEqual({
    gateway: ['default'],
    owner: expect.arrayContaining(['payments', 'finops']),
    topic: [audited],
  });
});

test("the chart's admin token acknowledges the finding, and its alert resolves", async () => {
  const url = `${await release.consoleUrl()}/api/v1/audit/findings`;
  const viewer = await release.token('viewer');
  const listed = await fetch(url, { headers: { authorization: `Bearer ${viewer}` } });
  const { findings } = (await listed.json()) as any;
  const { id } = findings.find(({ verdict }: any) => verdict === 'skipped');
  const acknowledge = (token: string) =>
    fetch(`${url}/${encodeURIComponent(id)}/acknowledge`, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: '{}',
    });
  expect((await acknowledge('guess')).status).toBe(401);
  expect((await acknowledge(viewer)).status).toBe(403);
  expect((await acknowledge(await release.token('admin'))).ok).toBe(true);

  await expect.poll(summary).toMatchObject({ openFindings: 1 });
  await expect
    .poll(() => alertsOn(audited).findLast(({ labels }) => labels.verdict === 'skipped'))
    .toMatchObject({ receiver: 'finops', status: 'resolved' });
});

test('acknowledging the unverifiable ranges resolves their alert', async () => {
  const { stdout } = await kubectl(
    `exec -n ${release.name} deploy/${release.name}-auditor -- kafka-gatekeeper audit acknowledge --topic ${doubted} --group direct --token-file /etc/kafka-gatekeeper/secrets/admin-token`,
  );
  expect(stdout).toContain(`acknowledged: ${doubted}-0 [0, 2) for group direct`);
  await expect.poll(() => told(doubted, 'search')).toEqual(['search firing', 'search resolved']);
});

test("the README's grant and rule take a bad record to its owner's alert", async () => {
  await createTopics(kafka.bootstrap, ['billing.costs']);
  await apply([restrictedNamespace('finops')]);
  await shell('kubectl apply -f examples/rules/billing.yaml');
  await waitUntil('Ready', 'finops', 'gatekeeperrule/billing');
  const rows = readFileSync(join(ROOT, 'examples/rules/billing.jsonl'), 'utf8');
  await produce(bootstrap, 'billing.costs', rows.trim().split('\n'));
  await expect.poll(() => told('billing.costs', 'search')[0]).toBe('search firing');
});
