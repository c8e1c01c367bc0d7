import { type Consumer, type ConsumerOptions, openConsumer } from './consumer.ts';
import { type ClientName, type Driver, driverOf, startDriver } from './driver.ts';
import type { Position } from './protocol.ts';

const RECORDS_PER_POLL = 20_000;

export type ApplicationOptions = ConsumerOptions & {
  /** Runs in a process of its own, so that it can crash. */
  alone?: boolean;
};

/** A consumer on its library's default settings, which writes down each offset that it is handed. */
export class Application {
  /** How many records it has been handed. */
  handed = 0;
  readonly #consumer: Consumer;
  readonly #ownDriver: Driver | undefined;
  readonly #writeDown: (record: Position) => void;
  #following = false;
  #polling = Promise.resolve();
  #ended = false;

  constructor(consumer: Consumer, writeDown: (record: Position) => void, ownDriver?: Driver) {
    this.#consumer = consumer;
    this.#writeDown = writeDown;
    this.#ownDriver = ownDriver;
  }

  /** Polls in the background until it is paused or stopped. */
  follow(): this {
    this.#following = true;
    this.#polling = (async () => {
      while (this.#following) this.#note(await this.#consumer.poll(RECORDS_PER_POLL));
    })();
    return this;
  }

  /** Stops polling, as a busy application does. Its library may go on fetching. */
  pause(): Promise<void> {
    this.#following = false;
    return this.#polling;
  }

  /** Takes at least `count` more records, and is then paused. */
  async take(count: number): Promise<void> {
    await this.pause();
    this.#note(await this.#consumer.read(count));
  }

  async seek(position: Position): Promise<void> {
    await this.pause();
    await this.#consumer.seek(position);
  }

  /** Closes the consumer, which commits what its library commits on a close. */
  async stop(): Promise<void> {
    if (this.#ended) return;
    await this.pause();
    this.#note(await this.#consumer.close());
    await this.#end();
  }

  async crash(): Promise<void> {
    if (!this.#ownDriver) throw new Error('Only an application that runs alone can crash');
    await this.pause();
    await this.#end();
  }

  async #end(): Promise<void> {
    this.#ended = true;
    await (await this.#ownDriver?.child)?.kill();
  }

  #note(records: Position[]): void {
    this.handed += records.length;
    for (const record of records) this.#writeDown(record);
  }
}

/** It takes no record before `follow` or `take`. */
export async function startApplication(
  client: ClientName,
  { alone, ...options }: ApplicationOptions,
  writeDown: (record: Position) => void,
): Promise<Application> {
  const ownDriver = alone ? startDriver(client) : undefined;
  const driver = ownDriver ?? driverOf(client);
  const consumer = await openConsumer(client, { ...options, defaults: true }, driver);
  return new Application(consumer, writeDown, ownDriver);
}
