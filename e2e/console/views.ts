/** Every view of the console by its URL, and for some a button that brings up the rest. */
import type { Page } from 'playwright-core';
import { visit } from './browser.ts';

export type View = [path: string, button?: string, thenShown?: string];

export const LISTS: Record<string, View> = {
  overview: ['/'],
  quality: ['/quality'],
  owner: ['/owners/payments'],
  monitors: ['/monitors'],
  rules: ['/rules'],
  audit: ['/audit'],
  findings: ['/audit/findings'],
  brokers: ['/brokers'],
  topics: ['/topics'],
  groups: ['/groups'],
  moves: ['/moves'],
  changes: ['/changes'],
  records: ['/records'],
  'dead-letters': ['/dead-letters'],
  report: ['/audit/report'],
};

export function details(finding: string, move: string): Record<string, View> {
  return {
    'quality-topics': ['/quality?tab=topics'],
    'quality-checks': ['/quality?tab=checks'],
    'quality-records': ['/quality?tab=records'],
    'quality-proxies': ['/quality?tab=proxies'],
    rule: ['/rules/finops%2Fcosts'],
    playground: ['/playground', 'Check the records', 'Line 3'],
    suggestion: ['/playground?topic=billing.invoices', 'Suggest a rule', 'suggested rule passes'],
    trial: ['/playground?rule=finops%2Fcosts', 'Try on history', 'Records tried'],
    trail: ['/audit/topics/billing.costs'],
    finding: [`/audit/findings/${finding}`],
    broker: ['/brokers/1'],
    'new-topic': ['/topics?dialog=create'],
    topic: ['/topics/shop.orders'],
    'topic-settings': ['/topics/billing.costs?tab=settings'],
    'topic-setting': ['/topics/billing.costs?tab=settings&setting=retention.ms'],
    group: ['/groups/warehouse'],
    'plan-drain': ['/moves/new?broker=3', 'Preview', 'no other running broker'],
    'plan-balance': ['/moves/new?tab=balance', 'Preview', 'Left out'],
    'plan-by-hand': ['/moves/new?tab=manual&topic=shop.orders'],
    move: [`/moves/${move}`],
    'records-found': ['/records?topic=billing.costs', undefined, 'Partition 0, offset 2999'],
    'records-refused': ['/records?topic=clickstream'],
    trace: ['/records/billing.costs/0/450', undefined, 'fraud-detection'],
    letters: ['/dead-letters?topic=billing.costs', undefined, 'payments'],
    reads: ['/changes?tab=reads'],
    'sign-in': ['/sign-in'],
    'not-found': ['/nowhere'],
  };
}

export function dialogs({
  finding,
  topic,
  brokers,
  move,
}: Record<string, View>): Record<string, View> {
  const over = (view: View | undefined, dialog: string, thenShown?: string): View => [
    `${view![0]}?dialog=${dialog}`,
    undefined,
    thenShown,
  ];
  return {
    'dialog-rewind': over(finding, 'rewind', 'After the rewind'),
    'dialog-acknowledge': over(finding, 'acknowledge'),
    'dialog-grow': over(topic, 'grow'),
    'dialog-elect': over(brokers, 'elect'),
    'dialog-throttle': over(move, 'throttle'),
    'dialog-cancel': over(move, 'cancel'),
  };
}

export async function show(page: Page, [path, button, thenShown]: View): Promise<void> {
  await visit(page, path);
  if (button) await page.getByRole('button', { name: button }).click();
  if (thenShown) await page.getByText(thenShown).first().waitFor();
  await page.mouse.move(0, 0);
}
