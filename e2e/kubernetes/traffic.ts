import { connect, type Socket } from 'node:net';
import { setTimeout as pace } from 'node:timers/promises';
import type { Report } from '@kafka-gatekeeper/audit';
import { kafkaJs, openProducer, reportsAbout, waitFor } from '../src/index.ts';
import type { Item } from './kubectl.ts';

export const record = (team: string, cost: number): string => JSON.stringify({ team, cost });

export async function produce(bootstrap: string, topic: string, values: string[]): Promise<void> {
  await using producer = await openProducer('java', { bootstrap, mode: 'idempotent' });
  await producer.deliver(topic, values);
}

export interface PinnedProducer extends AsyncDisposable {
  send(topic: string, value: string): Promise<unknown>;
  /** Every connection that it has opened. */
  sockets: Socket[];
}

/** A producer whose every connection goes to one replica, as if the load balancer had no other. */
export async function pinnedProducer(pod: Item): Promise<PinnedProducer> {
  const sockets: Socket[] = [];
  const producer = kafkaJs(`${pod.status.podIP}:9092`, {
    socketFactory: ({ port, onConnect }) => {
      sockets.push(connect({ host: pod.status.podIP, port }, onConnect));
      return sockets.at(-1)!;
    },
  }).producer();
  await producer.connect();
  return {
    sockets,
    send: (topic, value) => producer.send({ topic, messages: [{ value }] }),
    [Symbol.asyncDispose]: () => producer.disconnect(),
  };
}

const BATCH = 20;

/** A producer that sends the numbers from 0 up, almost without a pause, until it is stopped. */
export class Load {
  acknowledged = 0;
  #running = true;
  #failure: Error | undefined;
  readonly #done: Promise<void>;

  constructor(send: (values: string[]) => Promise<unknown>) {
    this.#done = this.#run(send).catch((error: Error) => void (this.#failure = error));
  }

  /** Resolves once records that were sent from now on have been acknowledged. */
  async progress(): Promise<void> {
    const goal = this.acknowledged + 3 * BATCH;
    await waitFor('the producer', () => this.#failure ?? this.acknowledged >= goal, {
      timeoutMs: 180_000,
    });
    if (this.#failure) throw this.#failure;
  }

  /** Returns every value that was acknowledged, in order. */
  async stop(): Promise<string[]> {
    this.#running = false;
    await this.#done;
    if (this.#failure) throw this.#failure;
    return numbered(0, this.acknowledged);
  }

  async #run(send: (values: string[]) => Promise<unknown>): Promise<void> {
    while (this.#running) {
      await send(numbered(this.acknowledged, BATCH));
      this.acknowledged += BATCH;
      await pace(20);
    }
  }
}

function numbered(first: number, count: number): string[] {
  return Array.from({ length: count }, (_, i) => record('search', first + i));
}

export async function reportsBeside(kafka: string, topic: string): Promise<Report[]> {
  const texts = await reportsAbout(kafka, 'kafka-gatekeeper', topic);
  return texts.map((text) => JSON.parse(text) as Report);
}
