import { setTimeout as sleep } from 'node:timers/promises';
import {
  type ClientName,
  type ConnectionSettings,
  type Consumer,
  openConsumer,
  type Position,
  Truth,
  waitFor,
} from '../src/index.ts';
import type { Action, Read, RecordId } from './checker.ts';
import { PARTITIONS, PATIENCE } from './system.ts';

const COMMIT_EVERY_MS = 1000;

/** The only member of a consumer group. It keeps a list of every record that it receives. */
export class Reader {
  /** The client library, whose name is also the group id. */
  readonly client: ClientName;
  readonly topic: Action;
  /** The records received, indexed by partition. */
  readonly reads: Read[][] = Array.from({ length: PARTITIONS }, () => []);
  readonly truths: Truth[];
  #held = false;
  #member = false;
  #startAt: Position[] = [];

  constructor(client: ClientName, topic: Action) {
    this.client = client;
    this.topic = topic;
    this.truths = this.reads.map((_, partition) => new Truth(topic, partition, client));
  }

  async run(connection: ConnectionSettings, stop: AbortSignal): Promise<void> {
    const settings = {
      ...connection,
      topics: [this.topic],
      group: this.client,
      replacedOnCrash: true,
    };
    while (!stop.aborted) {
      this.#member = !this.#held;
      if (this.#member) {
        try {
          const startAt = this.#startAt.splice(0);
          await using consumer = await openConsumer(this.client, { ...settings, startAt });
          await this.#read(consumer, stop);
        } catch {
          // After an error, the loop starts a new consumer, which resumes at the committed offset.
        }
      }
      this.#member = false;
      await sleep(COMMIT_EVERY_MS / 4);
    }
  }

  /** Leaves the group, with whatever it has read since its last commit uncommitted. */
  async leave(): Promise<void> {
    this.#held = true;
    await waitFor(`${this.client} to leave its group`, () => !this.#member, PATIENCE);
  }

  rejoin(startAt: Position[] = []): void {
    this.#startAt = startAt;
    this.#held = false;
  }

  async #read(consumer: Consumer, stop: AbortSignal): Promise<void> {
    let committedAt = 0;
    while (!stop.aborted && !this.#held) {
      for (const { partition, offset, value } of await consumer.poll(5000)) {
        const { writer, serial } = JSON.parse(value ?? '') as RecordId;
        this.reads[partition]!.push({ writer, serial, offset });
        this.truths[partition]!.hand(offset);
      }
      if (Date.now() - committedAt < COMMIT_EVERY_MS) continue;
      // A failed commit is ignored, because the next commit covers its offsets.
      await consumer.commit().catch(() => {});
      committedAt = Date.now();
    }
  }
}
