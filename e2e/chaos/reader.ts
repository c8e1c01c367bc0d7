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

/** The one member of a group, which notes every record that it is handed. */
export class Reader {
  /** Also the name of its group. */
  readonly client: ClientName;
  readonly topic: Action;
  /** By partition. */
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
          // A new member resumes at the last commit.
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
      // A commit that fails is made up for by the next.
      await consumer.commit().catch(() => {});
      committedAt = Date.now();
    }
  }
}
