import { auditPolicy, freshTopic, gatekeeperRule } from '../src/index.ts';
import type { Contender } from './contenders/contender.ts';
import { BILLING } from './load/datasets.ts';
import { PARTITIONS } from './load/produce.ts';

/**
 * Topic settings that delete data quickly, because a load writes hundreds of megabytes a second.
 */
export const SHORT_RETENTION = {
  'retention.bytes': '1',
  'segment.bytes': `${32 << 20}`,
  'file.delete.delay.ms': '0',
};

export type Scenarios = Record<string, (setup: ScenarioSetup) => Promise<unknown>>;

/** Creates one scenario's topics and contenders, and stops the contenders when it is disposed. */
export class ScenarioSetup {
  readonly broker: string;
  readonly #contenders: Contender[] = [];

  constructor(broker: string) {
    this.broker = broker;
  }

  topic(config: Record<string, string> = SHORT_RETENTION): Promise<string> {
    return freshTopic(this.broker, 'bench', { partitions: PARTITIONS, config });
  }

  async start<Args extends unknown[], T extends Contender>(
    start: (broker: string, ...args: Args) => Promise<T>,
    ...args: Args
  ): Promise<T> {
    const contender = await start(this.broker, ...args);
    this.#contenders.push(contender);
    return contender;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.#contenders.map(({ child }) => child.kill()));
  }
}

export function ruleFor(topic: string, spec: object = BILLING.spec, action = 'Observe'): object {
  return gatekeeperRule(topic, { ...spec, topics: [topic], action });
}

export function policyFor(topic: string): object {
  return auditPolicy(topic, { topics: [topic] });
}
