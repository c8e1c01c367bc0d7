import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { findMonitoringTools } from '../kubernetes/monitoring.ts';
import { Child, Registry, ROOT, run, scrape, scratchDirectory } from '../src/index.ts';

const rulesFile = join(scratchDirectory('demo'), 'rules.yaml');
let demo: Child;

beforeAll(() => {
  // Without -o, make would rebuild the dist/ that other tests are running.
  const args = ['-s', '-C', ROOT, '-o', 'build', 'demo', `DEMO_RULES=${rulesFile}`];
  demo = new Child('make', args, { env: { NO_COLOR: '1', FORCE_COLOR: undefined } });
});
afterAll(() => demo.stop());

async function shown(pattern) {
  return pattern.exec(await demo.waitForLine(pattern))!.slice(1);
}

function edit(from, to) {
  writeFileSync(rulesFile, readFileSync(rulesFile, 'utf8').replace(from, to));
}

test('the demo shows records, violations and the failure rate by owner', async () => {
  await shown(/^OWNER +RECORDS +VIOLATIONS +FAILURE RATE/);
  await shown(/^search +[\d,]+ +0 +0\.0%$/);
  const [records, violations, rate] = await shown(
    /^ml-platform +(\d+) +(\d+) +([\d.]+)% +Cost \(type\)/,
  );
  expect(Number(violations)).toBe(Math.ceil(records / 4));
  expect(rate).toBe(((violations / records) * 100).toFixed(1));
});

test('the same rule judges an Avro topic, by the schema in the registry that it names', async () => {
  await shown(/^billing.avro-costs \(Avro\)$/);
  await shown(/^rentals +[\d,]+ +0 +0\.0%$/);
  const [records, violations] = await shown(/^cruises +(\d+) +(\d+) +\S+ +Cost \(expression\)/);
  expect(Number(violations)).toBe(Math.ceil(records / 12));

  const [url] = await shown(/^Registry +(\S+)/);
  expect(await new Registry(url).call('GET', '/subjects')).toEqual(['billing.avro-costs-value']);
});

test('the audit names the records that a group skipped, and nothing else', async () => {
  const [from, to] = await shown(/Moved group invoicing from offset (\d+) to (\d+)/);
  const [begin, end] = await shown(
    /skipped: offsets \[(\d+), (\d+)\) of billing.costs-0, for group invoicing/,
  );
  // What the group had fetched before it stopped, but not committed, was served.
  expect(Number(begin)).toBeGreaterThanOrEqual(Number(from));
  expect(end).toBe(to);
  expect(demo.lines.filter((line) => line.startsWith('audit'))).toHaveLength(1);
});

test("an owner's alert arrives through Prometheus and Alertmanager", async ({ skip }) => {
  skip(!findMonitoringTools(), 'Prometheus and Alertmanager are not on PATH');
  await shown(/^alert +firing: payments has sent bad records to billing.costs/);
  expect(demo.lines.join('\n')).not.toContain('search has sent');
});

test("the console's address and admin token work", async () => {
  const [url, token] = await shown(/^Console +(\S+) +admin token: (\S+)/);
  const { findings }: any = await (await fetch(`${url}/api/v1/audit/findings`)).json();
  const response = await fetch(`${url}/api/v1/audit/findings/${findings[0].id}/acknowledge`, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    body: '{"note":""}',
  });
  expect(response.status).toBe(200);
});

test('the rule file that it names reloads, and a mistake in it is explained', async () => {
  expect(await shown(/^Rules +(\S+) +edit this file/)).toEqual([rulesFile]);
  edit('action: Observe', 'action: Rejct');
  await shown(/rules\.yaml:\d+.*action/);
  edit('action: Rejct', 'action: Reject');
  await shown(/The new rules are in force/);

  const [url] = await shown(/^Metrics +(\S+)\/metrics/);
  await expect
    .poll(async () => (await scrape(url)).sum('refused_batches_total'))
    .toBeGreaterThan(5);
});

test('Ctrl-C leaves no process behind', async () => {
  const processes = async () =>
    (await run('ps', ['-A', '-o', 'pid=,ppid=,stat='])).stdout
      .split('\n')
      .map((line) => line.trim().split(/ +/))
      .filter(([, , state]) => state && !state.startsWith('Z'));
  const family = [`${demo.process.pid}`];
  const all = await processes();
  for (const parent of family) {
    family.push(...all.filter(([, ppid]) => ppid === parent).map(([pid]) => pid!));
  }
  // make, the demo, three brokers, the proxy, the auditor and the registry.
  expect(family.length).toBeGreaterThanOrEqual(8);

  process.kill(-demo.process.pid!, 'SIGINT');
  await expect
    .poll(async () => (await processes()).filter(([pid]) => family.includes(pid!)))
    .toEqual([]);
});
