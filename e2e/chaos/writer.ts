import { setTimeout as sleep } from 'node:timers/promises';
import {
  type ClientName,
  type Codec,
  type ConnectionSettings,
  openProducer,
  type Producer,
} from '../src/index.ts';
import type { Action, Write } from './checker.ts';

export interface WriterPlan {
  id: number;
  client: ClientName;
  mode: 'idempotent' | 'transactional';
  codec: Codec;
  topic: Action;
  partition: number;
  /** Records in one send, which is also one transaction. */
  burst: number;
}

export const BAD_EVERY = 53;
const PAUSE_MS = 250;
const ABORT_EVERY = 7;

/** A producer that sends each record once, and keeps the result of each send. */
export class Writer {
  readonly plan: WriterPlan;
  readonly writes: Write[] = [];
  acknowledged = 0;
  /** Records that break the rule: all that it has sent, and those that the broker took. */
  readonly bad = { sent: 0, delivered: 0 };
  /** While this is true, the writer sends no new burst. */
  held = false;
  busy = false;
  #rounds = 0;

  constructor(plan: WriterPlan) {
    this.plan = plan;
  }

  async run(connection: ConnectionSettings, stop: AbortSignal): Promise<void> {
    const { id, client, mode, codec } = this.plan;
    const own = {
      mode,
      transactionalId: `writer-${id}`,
      codec,
      batchBytes: 4096,
    };
    while (!stop.aborted) {
      try {
        await using producer = await openProducer(client, { ...connection, ...own });
        while (!stop.aborted) {
          this.busy = !this.held;
          if (this.busy) await this.#round(producer).finally(() => (this.busy = false));
          await sleep(PAUSE_MS);
        }
      } catch {
        // As an application would after a fatal error, start again with a new producer.
        await sleep(PAUSE_MS);
      }
    }
  }

  async #round(producer: Producer): Promise<void> {
    const { id: writer, topic, partition, burst, mode } = this.plan;
    const transactional = mode === 'transactional';
    if (transactional) await producer.begin();

    // Bad records are rarer on the Reject topic, where a single one fails the whole transaction.
    const badEvery = topic === 'Reject' ? burst * 4 + 1 : BAD_EVERY;
    const isBad = ({ serial }: Write): boolean => serial % badEvery === badEvery - 1;
    const writes = Array.from({ length: burst }, (_, index): Write => {
      const serial = this.writes.length + index;
      return { writer, serial, fate: transactional ? 'aborted' : 'unknown', offset: -1 };
    });
    this.writes.push(...writes);
    const messages = writes.map((write) => {
      const value = { writer, serial: write.serial, cost: isBad(write) ? -1 : 1 };
      return { partition, value: JSON.stringify(value) };
    });
    this.bad.sent += writes.filter(isBad).length;
    const deliveries = await producer.send(topic, messages);
    this.bad.delivered += writes.filter((it, at) => isBad(it) && !deliveries[at]!.error).length;
    const errors = deliveries.flatMap(({ error }) => error ?? []);

    if (transactional) {
      if (errors.length > 0 || ++this.#rounds % ABORT_EVERY === 0) return producer.abort();
      for (const write of writes) write.fate = 'unknown';
      await producer.commit();
    }
    for (const [index, { offset }] of deliveries.entries()) {
      if (offset !== undefined) Object.assign(writes[index]!, { fate: 'acknowledged', offset });
    }
    this.acknowledged += burst - errors.length;
    if (errors.length === burst) throw new Error(errors[0]);
  }
}
