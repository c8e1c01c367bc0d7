/** Makes the docs' pictures. Given a folder, it takes every view there: empty, full and failing. */
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../src/index.ts';
import { launchBrowser, openPage, setTheme, signIn } from './browser.ts';
import { ADMIN_TOKEN } from './gateway.ts';
import { MonitorScene } from './monitor-scene.ts';
import { Scene } from './scene.ts';
import { details, dialogs, LISTS, show, type View } from './views.ts';

const [everything, only = ''] = process.argv.slice(2);
const folder = everything ?? join(ROOT, 'docs/images');
mkdirSync(folder, { recursive: true });

await using scene = await Scene.empty();
await using browser = await launchBrowser();
const page = await openPage(browser, scene.console.url);
await signIn(page, ADMIN_TOKEN);

type Theme = 'light' | 'dark';

async function shoot(name: string, themes: Theme[] = ['light', 'dark']): Promise<void> {
  for (const theme of themes) {
    await setTheme(page, theme);
    const path = join(folder, `${name}${everything ? `-${theme}` : ''}.png`);
    // Otherwise controls are caught between the colours of the two themes.
    await page.screenshot({ path, animations: 'disabled' });
  }
}

async function take(prefix: string, views: Record<string, View>, themes?: Theme[]): Promise<void> {
  for (const [name, view] of Object.entries(views)) {
    if (!new RegExp(only).test(`${prefix}-${name}`)) continue;
    await show(page, view);
    await shoot(`${prefix}-${name}`, themes);
  }
}

async function takeRefusals(): Promise<void> {
  await show(page, ['/topics?dialog=create']);
  await page.getByLabel('Name').fill('billing.refunds');
  await page.getByLabel('Replication factor').fill('5');
  await page.keyboard.press('Enter');
  await page.locator('[aria-invalid=true]').waitFor();
  await shoot('refused-new-topic');

  await show(page, ['/playground']);
  const rule = page.getByLabel('Rule', { exact: true });
  await rule.fill((await rule.inputValue()).replace('total >= 0', 'totl >= 0'));
  await page.getByRole('button', { name: 'Check the records' }).click();
  await page.getByRole('alert').or(page.locator('[aria-invalid=true]')).first().waitFor();
  await shoot('refused-playground');
}

async function takeMonitors(): Promise<void> {
  await using monitored = await MonitorScene.start(scene.kafka.bootstrap, 'billing');
  const views = monitored.views();
  if (everything) await take('monitors', views);
  else await take('console', { monitor: views.sum! }, ['light']);
}

if (everything) await take('empty', LISTS);
await scene.fill();
const [finding] = await scene.console.findings('billing.costs');
const views = { ...LISTS, ...details(finding!.id, await scene.startSlowMove()) };
if (everything) {
  await take('full', { ...views, ...dialogs(views) });
  await takeRefusals();
  await takeMonitors();
  await scene.loseBroker();
  const { overview, brokers, topics, groups, move } = views;
  await take('degraded', {
    overview,
    brokers,
    topics,
    groups,
    move,
    broker: ['/brokers/3'],
    topic: ['/topics/scratch'],
  } as typeof views);
  await scene.loseKafka();
  await take('stale', { ...LISTS, trail: views.trail!, topic: views.topic!, move: move! });
  const cold = await scene.stack.spawnConsole();
  const coldly = ([path]: View): View => [cold.url + path];
  await take('cold', { overview: coldly(overview!), brokers: coldly(brokers!) });
} else {
  await take('console', { overview: views.overview!, owner: views.owner!, move: views.move! }, [
    'light',
  ]);
  await take('console', { audit: views.trail! }, ['dark']);
  await takeMonitors();
}
console.log(`The screenshots are in ${folder}`);
