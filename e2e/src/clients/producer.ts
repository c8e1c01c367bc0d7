import { uniqueName } from '../kafka/topics.ts';
import { type ClientName, type Driver, driverOf } from './driver.ts';
import type { ConnectionSettings, Delivery, OutgoingRecord, ProducerSettings } from './protocol.ts';

export type ProducerOptions = ConnectionSettings & Partial<ProducerSettings>;

/** A bare string is a value, for partition 0. */
export type Message = string | Partial<OutgoingRecord>;

export class Producer {
  readonly #driver: Driver;
  readonly #handle: string;

  constructor(driver: Driver, handle: string) {
    this.#driver = driver;
    this.#handle = handle;
  }

  /** Hands the client all messages at once, and resolves when it has a result for each. */
  send(topic: string, messages: Message[]): Promise<Delivery[]> {
    const records = messages.map((message): OutgoingRecord => {
      const given = typeof message === 'string' ? { value: message } : message;
      return { topic, partition: 0, key: null, value: null, headers: [], ...given };
    });
    return this.#driver.call('send', this.#handle, { records });
  }

  /** As `send`, but any failure throws. Returns the offsets. */
  async deliver(topic: string, messages: Message[]): Promise<number[]> {
    return (await this.send(topic, messages)).map((delivery, index) => {
      if (delivery.error === undefined) return delivery.offset;
      throw new Error(`Record ${index} for ${topic} failed: ${delivery.error}`);
    });
  }

  begin(): Promise<void> {
    return this.#driver.call('begin', this.#handle);
  }

  commit(): Promise<void> {
    return this.#driver.call('commit', this.#handle);
  }

  abort(): Promise<void> {
    return this.#driver.call('abort', this.#handle);
  }

  close(): Promise<void> {
    return this.#driver.call('close', this.#handle);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

export async function openProducer(
  client: ClientName,
  options: ProducerOptions,
): Promise<Producer> {
  const handle = uniqueName('producer');
  const settings: ProducerSettings = {
    mode: 'plain',
    codec: 'none',
    transactionalId: handle,
    batchBytes: 64 << 10,
    lingerMs: 20,
    ...options,
  };
  await driverOf(client).call('producer', handle, settings);
  return new Producer(driverOf(client), handle);
}
