/** A small billing platform that goes from empty to busy to broken, for the tests and the pictures. */
import type { ClusterSummary } from '../../console/server/cluster/schemas.ts';
import { quickPolicy } from '../kafka/audit/stack.ts';
import { consume } from '../kafka/audit/traffic.ts';
import { createTopics, gatekeeperRule, startKafka, waitFor, writeRules } from '../src/index.ts';
import type { KafkaCluster } from '../src/index.ts';
import { ConsoleStack, PATIENT_BROKERS, sendValues, type Console } from './gateway.ts';

const TEAMS = [
  'payments',
  'search',
  'logistics',
  'mobile',
  'data-science',
  'identity',
  'storefront',
];

const RULES = [
  gatekeeperRule('costs', {
    topics: ['billing.costs', 'billing.raw.*'],
    owner: { key: 'team', default: 'finops' },
    action: 'Mark',
    deadLetter: { topic: 'dead-letters' },
    samples: { maxBytes: 200 },
    fields: [
      { name: 'team', type: 'string' },
      { name: 'cost', type: 'double', rule: 'cost >= 0', message: 'A cost cannot be negative' },
      {
        name: 'currency',
        type: 'string',
        rule: 'currency.matches("^[A-Z]{3}$")',
        message: 'Use an ISO 4217 code',
      },
      { name: 'start', type: 'timestamp' },
    ],
  }),
  gatekeeperRule('orders', {
    topics: ['shop.orders'],
    owner: { key: 'team' },
    fields: [{ name: 'start', type: 'timestamp' }],
  }),
  quickPolicy('billing', {
    topics: ['billing.costs', 'billing.invoices'],
    consumerGroups: ['warehouse'],
    deadline: '1h',
  }),
].map((resource) => ({
  ...resource,
  metadata: { ...Object(resource).metadata, namespace: 'finops' },
}));

function charges(count: number): string[] {
  return Array.from({ length: count }, (_, index) => {
    const team = TEAMS[Math.floor(Math.abs(Math.sin(index)) ** 3 * TEAMS.length)];
    const refund = team === 'payments' && index % 13 === 0;
    return JSON.stringify({
      team,
      cost: ((refund ? -1 : 1) * (((index * 7919) % 90_000) + 1)) / 100,
      currency:
        (team === 'payments' && index % 59 === 0) || (team === 'mobile' && index % 17 === 0)
          ? 'euro'
          : 'EUR',
      start: team === 'search' && index % 41 === 0 ? undefined : '2025-03-01T00:00:00Z',
    });
  });
}

export class Scene {
  readonly kafka: KafkaCluster;
  readonly stack: ConsoleStack;
  readonly console: Console;

  constructor(kafka: KafkaCluster, stack: ConsoleStack, console: Console) {
    this.kafka = kafka;
    this.stack = stack;
    this.console = console;
  }

  static async empty(): Promise<Scene> {
    const kafka = await startKafka({ brokers: 3, config: PATIENT_BROKERS });
    const stack = new ConsoleStack(kafka.bootstrap, []);

    return new Scene(
      kafka,
      stack,
      await stack.console([
        ...stack.tokenFlags,
        '--grafana-url=http://127.0.0.1:3000',
        '--read-records=token:platform-admin=billing.*',
      ]),
    );
  }

  /** The group `warehouse` skips the offsets 400 to 519 of billing.costs-0. */
  async fill(): Promise<void> {
    const { kafka, stack, console } = this;
    writeRules(stack.rulesPath, RULES);
    const [{ bootstrap }] = await Promise.all([
      stack.proxy(),
      createTopics(kafka.bootstrap, ['billing.costs', 'billing.invoices', 'dead-letters'], {
        replicationFactor: 3,
      }),
      createTopics(kafka.bootstrap, ['clickstream'], {
        replicas: [
          [1, 2],
          [2, 3],
          [3, 2],
          [2, 1],
          [1, 2],
          [2, 3],
        ],
      }),
      createTopics(kafka.bootstrap, ['shop.orders', 'billing.raw.aws'], {
        partitions: 6,
        replicationFactor: 2,
      }),
      createTopics(kafka.bootstrap, ['scratch'], { replicas: [[3], [2]] }),
    ]);
    const costs = { topic: 'billing.costs', group: 'warehouse' };
    await Promise.all([
      sendValues(bootstrap, costs.topic, charges(400)),
      sendValues(bootstrap, 'billing.invoices', charges(900)),
      sendValues(bootstrap, 'billing.raw.aws', charges(9000), {
        clientId: 'aws-importer',
        partitions: 6,
      }),
      sendValues(bootstrap, 'shop.orders', charges(4000), { clientId: 'checkout', partitions: 6 }),
    ]);
    await consume(bootstrap, { ...costs, until: 400 });
    await sendValues(bootstrap, costs.topic, charges(2600));
    await Promise.all([
      consume(bootstrap, { ...costs, from: 520, until: 2400 }).then(() =>
        consume(bootstrap, { ...costs, topic: 'billing.invoices', until: 900 }),
      ),
      consume(bootstrap, { ...costs, group: 'fraud-detection', until: 3000 }),
    ]);
    await console.call('PATCH', '/topics/billing.costs/configs', {
      configs: { 'retention.ms': '2592000000' },
    });
    await console.call('POST', '/topics', { name: 'billing.costs' });
    await waitFor('the finding', async () => (await console.findings(costs.topic)).length);
    await waitFor(
      'the counts',
      async () =>
        (await console.read<{ totals: { records: number } }>('/quality')).totals.records === 16_000,
    );
  }

  /**
   * Its throttle is so low that it runs until it is cancelled. Returns its id. It also moves the
   * partition of `lonely`, a new topic whose only replica is on broker 3.
   */
  async startSlowMove(lonely?: string): Promise<string> {
    const filler = Array.from({ length: 4 }, () => 'x'.repeat(700_000));
    for (let round = 0; round < 6; round++)
      await sendValues(this.kafka.bootstrap, 'clickstream', filler, { partitions: 4 });
    const plan = await this.console.call<{ partitions: object[] }>('POST', '/move-plans', {
      kind: 'drain',
      brokers: [2],
      topics: ['clickstream'],
    });
    const { partitions } = plan.body;
    if (lonely) {
      await createTopics(this.kafka.bootstrap, [lonely], { replicas: [[3]] });
      for (const value of [...filler, ...filler])
        await sendValues(this.kafka.bootstrap, lonely, [value]);
      partitions.push({ topic: lonely, partition: 0, to: [1] });
    }
    const move = { title: 'Drain broker 2', partitions, throttle: 2048 };
    return (await this.console.call<{ id: string }>('POST', '/moves', move)).body.id;
  }

  /** Broker 3 has the only replica of scratch-0. */
  async loseBroker(): Promise<void> {
    await this.kafka.broker(3).stop();
    // A broker hands over its partitions a moment before it leaves.
    await waitFor('a broker down and an offline partition', async () => {
      const { brokers, offline } = await this.console.read<ClusterSummary>('/cluster');
      return offline > 0 && brokers.some(({ online }) => !online);
    });
  }

  async loseKafka(): Promise<void> {
    await this.kafka.stop();
    for (const path of ['/cluster', '/groups', '/quality', '/changes', '/audit']) {
      await waitFor(`${path} to be stale`, async () => (await this.console.read(path)).stale);
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([this.stack[Symbol.asyncDispose](), this.kafka.stop()]);
  }
}
