import { setTimeout as sleep } from 'node:timers/promises';
import { type ClientName, type ConnectionSettings, openConsumer } from '../src/index.ts';
import type { Action, Read, RecordId } from './checker.ts';
import { PARTITIONS } from './system.ts';

const COMMIT_EVERY_MS = 1000;

/** The one member of a group, which notes every record that it is handed. */
export class Reader {
  readonly client: ClientName;
  readonly topic: Action;
  /** By partition. */
  readonly reads: Read[][] = Array.from({ length: PARTITIONS }, () => []);

  constructor(client: ClientName, topic: Action) {
    this.client = client;
    this.topic = topic;
  }

  async run(connection: ConnectionSettings, stop: AbortSignal): Promise<void> {
    const settings = { ...connection, topics: [this.topic], group: this.client };
    while (!stop.aborted) {
      try {
        await using consumer = await openConsumer(this.client, settings);
        for (let committedAt = 0; !stop.aborted;) {
          for (const { partition, offset, value } of await consumer.poll(5000)) {
            const { writer, serial } = JSON.parse(value ?? '') as RecordId;
            this.reads[partition]!.push({ writer, serial, offset });
          }
          if (Date.now() - committedAt < COMMIT_EVERY_MS) continue;
          // A commit that fails is made up for by the next.
          await consumer.commit().catch(() => {});
          committedAt = Date.now();
        }
      } catch {
        // A new member resumes at the last commit.
        await sleep(COMMIT_EVERY_MS);
      }
    }
  }
}
