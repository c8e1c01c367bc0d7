/** Runs one shape of load against a proxy that is started for it. */
import { decodeResponse, Produce } from '@kafka-gatekeeper/wire';
import { createTopics, type ProxyProcess, startProxy, uniqueName } from '../../src/index.ts';
import { peakResidentMiB, startCpuClock } from '../contenders/contender.ts';
import { Connection } from '../load/connection.ts';
import { SHORT_RETENTION } from '../scenario-setup.ts';
import { PRODUCE_VERSION, rulesOf, type LoadShape, type Workload, workloadOf } from './workload.ts';

export class ScaleRun {
  readonly #shape: LoadShape;
  readonly #prefix: string;
  readonly #proxy: ProxyProcess;
  readonly #workload: Workload;
  readonly #idleMiB: number;
  readonly #connections: Connection[] = [];
  #passes = 0;

  private constructor(shape: LoadShape, prefix: string, proxy: ProxyProcess, workload: Workload) {
    this.#shape = shape;
    this.#prefix = prefix;
    this.#proxy = proxy;
    this.#workload = workload;
    this.#idleMiB = peakResidentMiB(proxy);
  }

  static async start(upstream: string, shape: LoadShape): Promise<ScaleRun> {
    const prefix = uniqueName('scale');
    const topics = Array.from({ length: shape.topics }, (_, index) => `${prefix}-${index}`);
    await createTopics(upstream, topics, { partitions: shape.partitions, config: SHORT_RETENTION });
    // The proxy starts with no rules, so that the rules' memory counts as added by the load.
    const args = ['--publish-quality'];
    const proxy = await startProxy({ upstream, brokerIds: [1], rules: '{"Topics": []}', args });
    const trial = new ScaleRun(shape, prefix, proxy, workloadOf(shape, topics));
    await proxy.setRules(rulesOf(shape, prefix, 0));
    while (trial.#connections.length < shape.connections) {
      trial.#connections.push(await Connection.open({ port: proxy.brokerPort(1) }));
    }
    return trial;
  }

  /** The proxy's peak memory so far, less its memory before it had rules or clients. */
  get addedMiB(): number {
    return peakResidentMiB(this.#proxy) - this.#idleMiB;
  }

  /**
   * Repeats the load until the proxy has used `seconds` of CPU. Returns CPU milliseconds per pass.
   */
  async run(seconds: number): Promise<number> {
    const cpuSeconds = startCpuClock(this.#proxy);
    const before = this.#passes;
    do await this.#pass();
    while (cpuSeconds() < seconds);
    return (cpuSeconds() * 1000) / (this.#passes - before);
  }

  /** Throws unless the proxy counted exactly what was sent, under every topic and owner. */
  async checkCounts(): Promise<void> {
    const metrics = await this.#proxy.metrics();
    const labels = (name: string): number =>
      Object.keys(metrics.sumBy(name, 'records_total')).length;
    const { topics, owners } = this.#shape;
    const { records, violations } = this.#workload;
    const counted = [metrics.sum('records_total'), metrics.sum('violations_total')];
    const found = [...counted, labels('topic'), owners && labels('owner')].join();
    const expected = [records * this.#passes, violations * this.#passes, topics, owners].join();
    if (found !== expected) {
      throw this.#proxy.failure(
        `has ${found} records, violations, topics and owners, not ${expected}`,
      );
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const connection of this.#connections) connection[Symbol.dispose]();
    await this.#proxy.kill();
  }

  async #pass(): Promise<void> {
    const shape = this.#shape;
    this.#passes++;
    if (shape.reloadedRules) await this.#proxy.setRules(rulesOf(shape, this.#prefix, this.#passes));
    const unsent = this.#workload.frames.values();
    await Promise.all(
      this.#connections.map(async (connection) => {
        for (const frame of unsent) checkStored(await connection.request(frame));
      }),
    );
    if (shape.owners) await (await fetch(`${this.#proxy.adminUrl}/metrics`)).text();
  }
}

function checkStored(response: Buffer): void {
  const { name, partitionResponses } = decodeResponse(Produce, PRODUCE_VERSION, response)
    .responses[0]!;
  const failed = partitionResponses.find(({ errorCode }) => errorCode !== 0);
  if (failed) throw new Error(`a batch for ${name} got code ${failed.errorCode}`);
}
