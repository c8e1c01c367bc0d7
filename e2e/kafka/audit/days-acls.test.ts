/** The first release's manual let an administrator name the auditor's three topics one by one. */
import { expect, test } from 'vitest';
import {
  allow,
  createAuthority,
  createTopics,
  Gatekeeper,
  reservePorts,
  scrape,
  startSecuredKafka,
  type Grant,
} from '../../src/index.ts';
import { ownLogin } from '../security/fixture.ts';
import { Auditor, AuditStack, quickPolicy } from './stack.ts';
import { consume, produce } from './traffic.ts';

test('without the right to store the daily history, the auditor audits and names the missing ACL', async ({
  onTestFinished,
}) => {
  const cluster = await startSecuredKafka(await createAuthority(), ['auditor']);
  onTestFinished(() => cluster.stop());
  await using stack = new AuditStack(cluster.bootstrap, [
    quickPolicy('costs', { topics: ['costs'] }),
  ]);
  const own = (name: string): Grant => {
    return {
      on: 'TOPIC',
      name: `${stack.prefix}.${name}`,
      operations: ['CREATE', 'READ', 'WRITE'],
    };
  };
  await createTopics(cluster.bootstrap, ['costs']);
  await allow(cluster, 'auditor', [
    ...['reports', 'audit-state', 'findings'].map(own),
    { on: 'TOPIC', name: 'costs', operations: ['READ'] },
    { on: 'GROUP', name: `${stack.prefix}.auditor`, operations: ['READ'] },
    { on: 'GROUP', name: 'warehouse', operations: ['DESCRIBE'] },
  ]);
  const listen = `127.0.0.1:${await reservePorts()}`;
  const process = new Gatekeeper([
    'auditor',
    `--upstream=${cluster.bootstrapOf('SASL')}`,
    `--rules=${stack.rulesPath}`,
    `--topic-prefix=${stack.prefix}`,
    `--listen=${listen}`,
    ...ownLogin('auditor', 'PLAIN'),
  ]);
  const auditor = new Auditor(stack.own(process), `http://${listen}`);
  const { bootstrap } = await stack.proxy();

  const missing = `needs Create, Read and Write on the topic ${stack.prefix}.audit-days`;
  await process.waitForLog(
    new RegExp(`${missing}.*cannot store the daily history. The audit goes on`),
  );
  await produce(bootstrap, 'costs', 10);
  await consume(bootstrap, { topic: 'costs', group: 'warehouse', until: 10 });
  await expect.poll(() => auditor.verdicts('costs', 'warehouse')).toBe('0-10 complete');
  const refused = await fetch(`${auditor.url}/api/v1/audit/days`);
  expect([refused.status, await refused.text()]).toEqual([503, expect.stringContaining(missing)]);
  const metrics = await scrape(auditor.url);
  expect(metrics.sum('audit_history_failing')).toBe(1);
  expect(metrics.sum('audit_max_unverifiable_ratio')).toBe(0.05);

  await allow(cluster, 'auditor', [own('audit-days')]);
  await expect
    .poll(async () => (await scrape(auditor.url)).sum('audit_history_failing'), { interval: 500 })
    .toBe(0);
  expect(await auditor.get('/api/v1/audit/days')).toMatchObject({ days: [{ topic: 'costs' }] });
});
