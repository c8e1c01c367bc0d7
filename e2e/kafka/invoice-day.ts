/** A topic with a history and no rule, for the two tests that go from there to the period's report. */
import { parse } from 'yaml';
import { ConsoleStack, sendValues, type Console } from '../console/gateway.ts';
import {
  freshTopic,
  runGatekeeper,
  sharedBootstrap,
  uniqueName,
  type Finished,
} from '../src/index.ts';
import { quickPolicy } from './audit/stack.ts';
import { consume } from './audit/traffic.ts';

const TEAMS = ['payments', 'search', 'mobile'];

function invoice(id: number, currency = id % 4 === 0 ? 'USD' : 'EUR'): string {
  return JSON.stringify({ id, team: TEAMS[id % 3], total: (id * 37) / 100, currency });
}

interface InvoiceDay extends AsyncDisposable {
  upstream: string;
  topic: string;
  group: string;
  auditor: Console;
  ruleFlags: string[];
  /** Puts the rule in force under Quarantine. Then come five more invoices, and 302 is bad. */
  quarantineWith(ruleText: string): Promise<void>;
  /** The copy of invoice 302 gets the offset 305, and its transaction's marker 306. */
  replay(...flags: string[]): Promise<Finished>;
  consumeAll(): Promise<void>;
}

/** An invoice's id is its offset. Of the 300 in the history, number 123 is bad. */
export async function openInvoiceDay(): Promise<InvoiceDay> {
  const upstream = sharedBootstrap();
  const topic = await freshTopic(upstream, 'invoices');
  const group = uniqueName('warehouse');
  const policy = quickPolicy('invoices', { topics: [topic], consumerGroups: [group] });
  const stack = new ConsoleStack(upstream, [policy]);
  const [auditor, proxy] = await Promise.all([
    stack.console([...stack.tokenFlags, `--read-records=token:platform-admin=${topic}`]),
    stack.proxy(),
  ]);
  const history = Array.from({ length: 300 }, (_, id) => invoice(id));
  await sendValues(proxy.bootstrap, topic, history.with(123, invoice(123, 'euro')));
  const ruleFlags = [`--rules=${stack.rulesPath}`, `--topic-prefix=${stack.prefix}`];

  return {
    upstream,
    topic,
    group,
    auditor,
    ruleFlags,

    async quarantineWith(ruleText) {
      const rule = parse(ruleText);
      await proxy.setRules([policy, { ...rule, spec: { ...rule.spec, action: 'Quarantine' } }]);
      const later = [invoice(300), invoice(301), invoice(302, 'eur'), invoice(303), invoice(304)];
      await sendValues(proxy.bootstrap, topic, later);
    },

    replay: (...flags) =>
      runGatekeeper(['replay', `--upstream=${proxy.bootstrap}`, ...ruleFlags, ...flags]),

    async consumeAll() {
      await consume(proxy.bootstrap, { topic, group, until: 306 });
      await auditor.judged(topic, group, 307);
    },

    [Symbol.asyncDispose]: () => stack[Symbol.asyncDispose](),
  };
}

export const REPAIR = '--set=currency=currency.upperAscii()';
export const THE_SUM = '305 produced + 1 replayed copy = 305 complete + 1 quarantined';
