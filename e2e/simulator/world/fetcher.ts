/** One consumer's fetches from one broker, which holds each until it has records or time is up. */
import type { RecordBatch } from '@kafka-gatekeeper/wire';
import { contentOf, place, type Batch } from './batch.ts';
import { Connection } from './connection.ts';
import type { Consumer } from './consumer.ts';
import type { FetchAnswer, PartitionOffset } from './gateway.ts';
import type { Reading, Received } from './reading.ts';
import type { World } from './world.ts';

interface Ask extends PartitionOffset {
  readonly reading: Reading;
  readonly version: number;
}

interface Answer extends Ask, FetchAnswer {
  readonly records: Received[];
}

export class Fetcher {
  connection: Connection | undefined;
  readonly #world: World;
  readonly #consumer: Consumer;
  readonly #broker: number;
  #underWay: Ask[] | undefined;

  constructor(world: World, consumer: Consumer, broker: number) {
    this.#world = world;
    this.#consumer = consumer;
    this.#broker = broker;
  }

  /** Sends a fetch, unless one is under way or nothing is wanted. */
  fetch(): void {
    if (this.#underWay && this.connection!.isOpen) return;
    this.#finish();
    const asks: Ask[] = [];
    for (const reading of this.#consumer.readings) {
      if (reading.leader !== this.#broker || !reading.wantsRecords) continue;
      if (reading.log.leader === this.#broker) reading.checkForTruncation();
      reading.ask(this.connect());
      const { log, fetchOffset: offset, version } = reading;
      asks.push({ log, offset, reading, version });
    }
    if (asks.length > 0) this.#send(this.connection!, (this.#underWay = asks));
  }

  connect(): Connection {
    if (this.connection?.isOpen) return this.connection;
    this.#finish();
    return (this.connection = new Connection(this.#world, this.#consumer));
  }

  #finish(): void {
    for (const { reading } of this.#underWay ?? []) reading.isFetching = false;
    this.#underWay = undefined;
  }

  #send(connection: Connection, asks: Ask[]): void {
    const world = this.#world;
    const written = connection.tapped?.fetch(asks);
    let isDue = false;
    const answerSoon = (): void => {
      if (isDue) return;
      isDue = true;
      for (const { log } of asks) log.waiting.delete(answerSoon);
      world.after(world.random.between(1, 30), () => {
        if (!connection.takesResponses) return;
        const answers = asks.map((ask) => this.#answer(ask, connection));
        written?.(answers);
        world.after(world.random.between(1, 20), () => {
          if (connection.isOpen) this.#receive(answers);
        });
      });
    };
    if (asks.some((ask) => this.#errorOf(ask) || ask.offset < ask.log.end)) return answerSoon();
    for (const { log } of asks) log.waiting.add(answerSoon);
    world.after(this.#consumer.maxWaitMs, answerSoon);
  }

  #errorOf({ log, offset }: Ask): FetchAnswer['error'] {
    if (!log.online || log.leader !== this.#broker) return 'not leader';
    return offset < log.start || offset > log.end ? 'out of range' : undefined;
  }

  #answer(ask: Ask, connection: Connection): Answer {
    const { log, offset, reading, version } = ask;
    const error = this.#errorOf(ask);
    const stored = error ? [] : log.batchesFrom(offset, this.#world.random.between(1, 6));
    const records: Received[] = [];
    const batches: RecordBatch[] = [];
    for (const batch of stored) {
      const corrupted = connection.proxy && this.#corrupt(batch);
      const intact = !corrupted;
      batches.push(corrupted ?? batch.encoded);
      for (const entry of batch.entries) {
        if (!intact) (entry.sentCorruptTo ??= []).push(this.#consumer.party);
        entry.isInStream ||= connection.proxy?.isOutdated === false;
        if (entry.offset >= offset) records.push({ entry, intact });
      }
    }
    if (records.length > 0) reading.sent(records);
    if (error || records.length > 0) {
      const what = error ?? `[${offset}, ${offset + records.length})`;
      this.#world.trace?.(`${this.#consumer.name} is sent ${what} of ${log.name}`);
    }
    return { log, offset, reading, version, error, batches, records };
  }

  #corrupt({ content, encoded, baseOffset, leaderEpoch }: Batch): RecordBatch | undefined {
    const world = this.#world;
    const { form, size } = content;
    if (!world.strikes('corrupt-fetch') || form === 'marker' || encoded.count < size) return;
    world.trace?.(`the batch at ${baseOffset} is corrupted on its way to ${this.#consumer.name}`);
    return place(contentOf(world.serial(), size, form), baseOffset, leaderEpoch);
  }

  #receive(answers: Answer[]): void {
    this.#finish();
    let backsOff = false;
    for (const { reading, version, error, records, batches, log } of answers) {
      if (error === 'not leader') [reading.leader, backsOff] = [log.leader, true];
      else if (version !== reading.version) continue;
      else if (error) this.#consumer.outOfRange(reading);
      else reading.receive(records, batches.at(-1)?.leaderEpoch);
    }
    if (!backsOff) this.fetch();
  }
}
