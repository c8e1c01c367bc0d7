import { uniqueName } from '../kafka/topics.ts';
import { type ClientName, type Driver, driverOf } from './driver.ts';
import type {
  ConnectionSettings,
  ConsumedRecord,
  ConsumerSettings,
  OffsetReset,
  Position,
} from './protocol.ts';

export type ConsumerOptions = ConnectionSettings & Partial<ConsumerSettings> & { topics: string[] };

/** Unless its options say otherwise, it starts at the earliest offset and commits when told to. */
export class Consumer {
  readonly #driver: Driver;
  readonly #handle: string;
  readonly #next = new Map<string, Position>();

  constructor(driver: Driver, handle: string) {
    this.#driver = driver;
    this.#handle = handle;
  }

  /** What has arrived, after a short wait. A share consumer may exceed `max`. */
  async poll(max = 500): Promise<ConsumedRecord[]> {
    const records = await this.#driver.call<ConsumedRecord[]>('poll', this.#handle, { max });
    for (const record of records) this.#moveTo({ ...record, offset: record.offset + 1 });
    return records;
  }

  /** The next `count` records. */
  async read(count: number, timeoutMs = 90_000): Promise<ConsumedRecord[]> {
    const deadline = Date.now() + timeoutMs;
    const records: ConsumedRecord[] = [];
    while (records.length < count) {
      if (Date.now() > deadline) throw new Error(`Got ${records.length} of ${count} records`);
      records.push(...(await this.poll(count - records.length)));
    }
    return records;
  }

  /** Read first: the partition must have been assigned. */
  seek(position: Position): Promise<void> {
    this.#moveTo(position);
    return this.#driver.call('seek', this.#handle, position);
  }

  /** Commits the offsets after the records read so far, or the given ones. */
  commit(offsets: Position[] = [...this.#next.values()]): Promise<void> {
    return this.#driver.call('store', this.#handle, { offsets });
  }

  /** Returns what the library has handed over since the last poll. */
  async close(): Promise<ConsumedRecord[]> {
    return (await this.#driver.call<ConsumedRecord[] | null>('close', this.#handle)) ?? [];
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.close();
  }

  #moveTo({ topic, partition, offset }: Position): void {
    this.#next.set(`${topic}/${partition}`, { topic, partition, offset });
  }
}

export async function openConsumer(
  client: ClientName,
  options: ConsumerOptions,
  driver = driverOf(client),
): Promise<Consumer> {
  const handle = uniqueName('consumer');
  const settings: ConsumerSettings = {
    group: handle,
    protocol: 'classic',
    readCommitted: true,
    fetchBytes: 1 << 20,
    ...options,
  };
  await driver.call('consumer', handle, settings);
  return new Consumer(driver, handle);
}

/** Fails while the group has members. */
export function resetOffsets(client: 'java' | 'librdkafka', reset: OffsetReset): Promise<void> {
  return driverOf(client).call('reset', '', reset);
}
