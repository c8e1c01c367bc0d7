/** Proxies and auditors that share a rules directory, with own topics that no other test uses. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { reportTopic, type Report } from '@kafka-gatekeeper/audit';
import type {
  Finding,
  FindingList,
  PartitionList,
  PartitionView,
} from '@kafka-gatekeeper/ledger/view';
import {
  auditPolicy,
  Balancer,
  dumpReports,
  Gatekeeper,
  reportsAbout,
  reservePorts,
  runGatekeeper,
  scratchDirectory,
  startProxy,
  storedRecords,
  uniqueName,
  waitFor,
  writeRules,
  type Finished,
  type ProxyOptions,
  type ProxyProcess,
} from '../../src/index.ts';

export const ADMIN_TOKEN = 'an-admin-token-for-the-audit-tests';

/** A longer interval leaves more events of two proxies with no known order, which shows up races. */
const interval = process.env.AUDIT_INTERVAL ?? '500ms';

/** A policy that gives verdicts within seconds. */
export function quickPolicy(name: string, spec: object): object {
  return auditPolicy(name, { owner: 'finops', reportEvery: { interval }, ...spec });
}

export class Auditor {
  readonly process: Gatekeeper;
  readonly url: string;

  constructor(process: Gatekeeper, url: string) {
    this.process = process;
    this.url = url;
  }

  async get<Body>(path: string): Promise<Body> {
    const response = await fetch(`${this.url}${path}`);
    if (!response.ok) throw new Error(`${path} answered ${response.status}`);
    return (await response.json()) as Body;
  }

  async partitions(topic: string): Promise<PartitionView[]> {
    return (await this.get<PartitionList>(`/api/v1/audit/partitions?topic=${topic}`)).partitions;
  }

  /** Resolved ones too: a finding that came and went was still an alarm. */
  async findings(topic: string): Promise<Finding[]> {
    return (await this.get<FindingList>(`/api/v1/audit/findings?topic=${topic}`)).findings;
  }

  /** Such as `0-10 complete, 10-20 skipped seek`. */
  async verdicts(topic: string, group: string, partition = 0): Promise<string | undefined> {
    const view = (await this.partitions(topic)).find((it) => it.partition === partition);
    return view && describeRanges(view, group);
  }

  /** Waits until a group is complete up to `end`. */
  async judged(topic: string, group: string, end: number): Promise<void> {
    const isComplete = async () => {
      const verdicts = await this.verdicts(topic, group);
      if (!verdicts?.startsWith(`0-${end} complete`)) throw new Error(`It is ${verdicts}`);
      return true;
    };
    await waitFor(`${group} to be complete up to ${end}`, isComplete, { intervalMs: 250 });
  }

  command(...args: string[]): Promise<Finished> {
    return runGatekeeper(['audit', '--url', this.url, ...args]);
  }
}

export function describeRanges({ groups }: PartitionView, group: string): string | undefined {
  return groups
    .find((it) => it.group === group)
    ?.ranges.map(({ begin, end, verdict, reason = '' }) =>
      `${begin}-${end} ${verdict} ${reason}`.trim(),
    )
    .join(', ');
}

export class AuditStack {
  readonly upstream: string;
  readonly prefix = uniqueName('audit');
  readonly rulesPath = scratchDirectory('rules');
  readonly tokenFile = join(scratchDirectory('token'), 'admin');
  readonly #started: Gatekeeper[] = [];

  constructor(upstream: string, rules: object[]) {
    this.upstream = upstream;
    writeRules(this.rulesPath, rules);
    writeFileSync(this.tokenFile, `${ADMIN_TOKEN}\n`);
  }

  async proxy({ args = [], ...options }: Partial<ProxyOptions> = {}): Promise<ProxyProcess> {
    const { upstream, rulesPath, prefix } = this;
    const flags = ['--topic-prefix', prefix, '--facility', 'zone-a', ...args];
    return this.own(await startProxy({ upstream, rulesPath, ...options, args: flags }));
  }

  /** Resolves once it serves the whole view. */
  async auditor(): Promise<Auditor> {
    const flags = {
      upstream: this.upstream,
      rules: this.rulesPath,
      listen: `127.0.0.1:${await reservePorts()}`,
      'topic-prefix': this.prefix,
      'admin-token-file': this.tokenFile,
    };
    const args = Object.entries(flags).flatMap(([name, value]) => [`--${name}`, value]);
    const auditor = new Auditor(
      this.own(new Gatekeeper(['auditor', ...args])),
      `http://${flags.listen}`,
    );
    await auditor.process.waitForLog(/"msg":"ready"/);
    await waitFor(
      'the audit to load',
      async () => (await auditor.get<FindingList>('/api/v1/audit')).loaded,
    );
    return auditor;
  }

  /** The labels of the snapshots, oldest first. */
  async snapshotLabels(): Promise<{ shard: number; time: number }[]> {
    const records = await storedRecords(this.upstream, `${this.prefix}.audit-state`);
    return records.flatMap(({ headers }) => headers.map(([, label]) => JSON.parse(label)));
  }

  async storedAfter(since: number, shard: number): Promise<void> {
    await waitFor('a snapshot', async () =>
      (await this.snapshotLabels()).some((it) => it.shard === shard && it.time > since),
    );
  }

  /** Two replicas behind one address, which deals each new connection to the next of them. */
  async replicas(): Promise<{
    bootstrap: string;
    proxies: ProxyProcess[];
    cutConnections: () => void;
  }> {
    const port = await reservePorts(4);
    const hosts = ['127.0.0.2', '127.0.0.3'];
    const args = ['--advertise', '127.0.0.1'];
    const proxies = await Promise.all(hosts.map((host) => this.proxy({ host, port, args })));
    const balancer = new Balancer();
    for (let next = 0; next < 4; next++) await balancer.listen('127.0.0.1', port + next, hosts);
    return { bootstrap: `127.0.0.1:${port}`, proxies, cutConnections: () => balancer.cut() };
  }

  reportsAbout(topic: string): Promise<string[]> {
    return reportsAbout(this.upstream, this.prefix, topic);
  }

  /**
   * Waits until the reports can prove that all traffic so far came before all that follows. Without
   * that, a member that reads briefly cannot be told from the one before it on another replica.
   */
  async ordered(topic: string): Promise<void> {
    // The first flush reports what has happened. The mark of the second precedes what happens next.
    await this.#everyProxyFlushed(topic);
    await this.#everyProxyFlushed(topic);
  }

  /** Waits until each proxy has begun and ended a flush. A killed proxy would be awaited in vain. */
  async #everyProxyFlushed(topic: string): Promise<void> {
    const read = async () => {
      const texts = await this.reportsAbout(topic);
      const steps = texts.filter((text) => /"kind":"(mark|flush)"/.test(text));
      return steps.map((text) => JSON.parse(text) as Report);
    };
    const earlier = await read();
    const proxies = [...new Set(earlier.map(({ incarnation }) => incarnation))];
    await waitFor(
      'a flush of every proxy',
      async () => {
        const byProxy = Map.groupBy((await read()).slice(earlier.length), (it) => it.incarnation);
        const kindsOf = (proxy: string) => byProxy.get(proxy)?.map(({ kind }) => kind) ?? [];
        return proxies.every((proxy) => kindsOf(proxy).join().includes('mark,flush'));
      },
      { intervalMs: 250 },
    );
  }

  /** Waits for a whole flush of one proxy. It flushes to every report partition, so any will do. */
  async flushed({ partition = 0 } = {}): Promise<void> {
    const read = () => storedRecords(this.upstream, reportTopic(this.prefix).name, partition);
    const earlier = (await read()).length;
    await waitFor('a whole flush', async () => {
      const texts = (await read()).slice(earlier).map(({ value }) => value ?? '');
      const flushes = texts.filter((text) => text.includes('"kind":"flush"'));
      const byProxy = Map.groupBy(flushes, (text) => (JSON.parse(text) as Report).incarnation);
      return [...byProxy.values()].some(({ length }) => length >= 3);
    });
  }

  /** Waits for a check of a topic's verdicts, and keeps the reports behind them if it fails. */
  async keepingReports(topic: string, check: Promise<void>): Promise<void> {
    try {
      await check;
    } catch (error) {
      await dumpReports(this.upstream, reportTopic(this.prefix).name, topic);
      throw error;
    }
  }

  own<Process extends Gatekeeper>(process: Process): Process {
    this.#started.push(process);
    return process;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.#started.map((process) => process.kill()));
  }
}
