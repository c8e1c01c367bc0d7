import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runGatekeeper, scratchDirectory } from '../src/index.ts';
import { openInvoiceDay, REPAIR, THE_SUM } from './invoice-day.ts';

test("the commands lead from a topic with no rule to the period's report", async () => {
  await using day = await openInvoiceDay();
  const upstream = `--upstream=${day.upstream}`;
  const source = [upstream, `--topic=${day.topic}`];
  const asJson = async (...args) => {
    const { stdout } = await runGatekeeper([...args, '--output=json']);
    return JSON.parse(stdout);
  };

  const suggested = await runGatekeeper(['suggest', ...source]);
  expect(suggested).toMatchObject({ code: 0, stderr: expect.stringContaining('offset 123') });
  const file = join(scratchDirectory('suggested'), 'invoices.yaml');
  writeFileSync(file, suggested.stdout);

  expect(await asJson('check', `--rules=${file}`, ...source, '--since=7d')).toMatchObject({
    partition: 0,
    offset: 123,
    owner: 'payments',
    violations: [{ check: 'currency' }],
  });

  await day.quarantineWith(suggested.stdout);
  expect((await asJson('dead-letters', 'list', upstream, ...day.ruleFlags)).letters).toMatchObject([
    { offset: 302, owner: 'mobile', fate: 'waiting' },
  ]);
  const where = '--where=self.id == 302 && self.currency == "eur"';
  const trace = () =>
    asJson('trace', ...source, ...day.ruleFlags, where, `--url=${day.auditor.url}`);

  expect(await day.replay(REPAIR, '--dry-run')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/"eur".*"EUR"/),
  });
  expect(await day.replay(REPAIR)).toMatchObject({ code: 0 });
  await day.consumeAll();

  expect(await trace()).toMatchObject({
    offset: 302,
    groups: { [day.group]: 'withheld' },
    fate: { kind: 'repaired' },
    copy: { offset: 305, groups: { [day.group]: 'complete' } },
  });
  expect(await day.auditor.command('report', '--since=1s')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(THE_SUM),
  });
});
