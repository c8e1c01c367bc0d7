import { expect, test } from 'vitest';
import { openInvoiceDay, REPAIR, THE_SUM } from '../kafka/invoice-day.ts';
import { launchBrowser, openPage, row, signIn, stat, visit } from './browser.ts';
import { ADMIN_TOKEN } from './gateway.ts';

test("the console leads from a topic with no rule to the period's report", async () => {
  await using day = await openInvoiceDay();
  await using browser = await launchBrowser();
  const page = await openPage(browser, day.auditor.url);
  await signIn(page, ADMIN_TOKEN);

  await visit(page, `/topics/${day.topic}`);
  await page.getByRole('link', { name: 'Suggest a rule' }).click();
  await page.getByText('The suggested rule passes').waitFor();
  await page.getByRole('button', { name: 'Try on history' }).click();
  expect(await stat(page, 'Records tried')).toBe('300');
  expect(await stat(page, 'Invalid')).toBe('1');

  const toApply = page.getByRole('region', { name: 'YAML to apply' }).locator('pre');
  await day.quarantineWith(await toApply.innerText());
  await expect.poll(async () => (await day.auditor.read('/rules')).rules).toHaveLength(1);
  await visit(page, `/dead-letters?topic=${day.topic}`);
  expect(await row(page, 'Letters', 'offset 302').innerText()).toMatch(
    /mobile.*currency.*Waiting/s,
  );

  expect(await day.replay(REPAIR)).toMatchObject({ code: 0 });
  await day.consumeAll();
  await page.getByRole('button', { name: 'Show letters' }).click();
  await row(page, 'Letters', 'Repaired').getByRole('link', { name: 'offset 302' }).click();
  expect(await row(page, 'Consumer groups', day.group).innerText()).toContain('Withheld');
  const ofCopy = row(page, 'Consumer groups of the replayed copy', day.group);
  expect(await ofCopy.innerText()).toContain('Complete');

  await page.getByRole('link', { name: 'Report', exact: true }).click();
  expect(await row(page, 'Groups', day.group).innerText()).toContain(THE_SUM);
  expect(page.mishaps).toEqual([]);
});
