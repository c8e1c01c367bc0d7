/** Chromium, with a watch on what no page may ever do. */
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import axe from 'axe-core';
import { chromium, type Browser, type Locator, type Page } from 'playwright-core';

export function launchBrowser(): Promise<Browser> {
  const executablePath =
    process.env.CHROMIUM ||
    ['chromium', 'chromium-browser', 'google-chrome']
      .flatMap((name) => process.env.PATH!.split(delimiter).map((folder) => join(folder, name)))
      .find((path) => existsSync(path));
  if (!executablePath) throw new Error('Install Chromium, or set CHROMIUM to its path');
  return chromium.launch({
    executablePath,
    args: ['--disable-gpu', '--disable-quic', '--font-render-hinting=none'],
  });
}

export interface WatchedPage extends Page {
  /** Script errors, breaches of the content security policy, and requests that leave the machine. */
  mishaps: string[];
}

export async function openPage(browser: Browser, baseURL: string): Promise<WatchedPage> {
  const viewport = { width: 1360, height: 850 };
  const context = await browser.newContext({ baseURL, viewport, reducedMotion: 'reduce' });
  context.setDefaultTimeout(Number(process.env.CONSOLE_PATIENCE ?? 120_000));
  const page = await context.newPage();
  const mishaps: string[] = [];
  page.on('pageerror', (error) => mishaps.push(error.message));
  page.on('dialog', (dialog) => mishaps.push(`dialog: ${dialog.message()}`));
  page.on(
    'console',
    (message) => message.text().includes('Content Security Policy') && mishaps.push(message.text()),
  );
  page.on(
    'request',
    (request) =>
      /^(data:|http:\/\/127\.0\.0\.1:)/.test(request.url()) || mishaps.push(request.url()),
  );
  return Object.assign(page, { mishaps });
}

export async function signIn(page: Page, token: string): Promise<void> {
  await page.goto('/sign-in');
  await page.getByLabel('Token').fill(token);
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: 'Sign out' }).waitFor();
}

export async function settled(page: Page): Promise<void> {
  await page.locator('main:has(h1):not(:has([aria-label=Loading]))').waitFor();
}

export async function visit(page: Page, path: string): Promise<void> {
  await page.goto(path);
  await settled(page);
}

/** The figure in the tile with this label. */
export function stat(page: Page, label: string): Promise<string | null> {
  return page.locator(`.stats dt:text-is("${label}") + dd`).textContent();
}

export function row(page: Page, table: string, text: string): Locator {
  return page
    .getByRole('table', { name: table, exact: true })
    .getByRole('row')
    .filter({ hasText: text });
}

/** Presses Tab until `target` has the focus, and fails if the keyboard never gets there. */
export async function tabTo(page: Page, target: Locator): Promise<void> {
  await target.waitFor();
  for (let presses = 0; presses < 80; presses++) {
    if (await target.evaluate((element) => element.matches(':focus'))) return;
    await page.keyboard.press('Tab');
  }
  throw new Error('The keyboard does not reach it');
}

export async function setTheme(page: Page, colorScheme: 'light' | 'dark'): Promise<void> {
  await page.emulateMedia({ colorScheme });
  await page.locator(`html[data-mantine-color-scheme=${colorScheme}]`).waitFor();
}

/** All of axe's rules in the light theme, and the one about colour in the dark. */
export async function accessibilityFaults(page: Page): Promise<string[]> {
  await page.evaluate(axe.source);
  const faults: string[] = [];
  for (const theme of ['dark', 'light'] as const) {
    await setTheme(page, theme);
    const options = {
      resultTypes: ['violations'],
      runOnly: theme === 'dark' ? 'color-contrast' : undefined,
    };
    const violations = await page.evaluate<axe.Result[]>(
      `axe.run(${JSON.stringify(options)}).then((result) => result.violations)`,
    );
    faults.push(
      ...violations.map(
        ({ id, nodes }) =>
          `${theme} ${id}: ${nodes[0]!.html.slice(0, 200)} ${nodes[0]!.failureSummary}`,
      ),
    );
  }
  return faults;
}
