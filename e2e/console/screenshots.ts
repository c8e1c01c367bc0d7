/** Makes the docs' pictures. Given a folder, it takes every view there: empty, full and failing. */
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../src/index.ts';
import { launchBrowser, openPage, setTheme, signIn } from './browser.ts';
import { ADMIN_TOKEN } from './gateway.ts';
import { Scene } from './scene.ts';
import { details, LISTS, show, type View } from './views.ts';

const [everything, only = ''] = process.argv.slice(2);
const folder = everything ?? join(ROOT, 'docs/images');
mkdirSync(folder, { recursive: true });

await using scene = await Scene.empty();
await using browser = await launchBrowser();
const page = await openPage(browser, scene.console.url);
await signIn(page, ADMIN_TOKEN);

async function take(
  prefix: string,
  views: Record<string, View>,
  themes: ('light' | 'dark')[] = ['light', 'dark'],
): Promise<void> {
  for (const [name, view] of Object.entries(views)) {
    if (!new RegExp(only).test(`${prefix}-${name}`)) continue;
    await show(page, view);
    for (const theme of themes) {
      await setTheme(page, theme);
      await page.screenshot({
        path: join(folder, `${prefix}-${name}${everything ? `-${theme}` : ''}.png`),
      });
    }
  }
}

if (everything) await take('empty', LISTS);
await scene.fill();
const [finding] = await scene.console.findings('billing.costs');
const views = { ...LISTS, ...details(finding!.id, await scene.startSlowMove()) };
if (everything) {
  await take('full', views);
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
} else {
  await take('console', { overview: views.overview!, owner: views.owner!, move: views.move! }, [
    'light',
  ]);
  await take('console', { audit: views.trail! }, ['dark']);
}
console.log(`The screenshots are in ${folder}`);
