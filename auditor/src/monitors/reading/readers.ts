/** The readers of the topics that are this replica's share, which take turns. */
import { setTimeout as delay } from 'node:timers/promises';
import type { SharedState } from '../shared-state.ts';
import { TopicReader, type ReaderContext } from './topic-reader.ts';
import { TopicSaver } from './topic-saver.ts';

/** How many topics are read at once. Each holds a few megabytes of fetched records meanwhile. */
const LANES = 4;
const IDLE_MS = 50;
const SHORTEST_PAUSE_MS = 1000;
/** With many topics the pause grows, so that the brokers get no more requests in all. */
const PAUSE_MS_PER_TOPIC = 10;

export interface ReadersContext extends ReaderContext {
  shared(): SharedState;
  readonly onTrouble: (error: unknown) => void;
}

interface Share {
  readonly reader: TopicReader;
  readonly saver: TopicSaver;
  /** Infinity during its turn. */
  dueAt: number;
}

export class Readers {
  readonly #context: ReadersContext;
  readonly #shares = new Map<string, Share>();
  readonly #lanes: Promise<void>[];
  #stopped = false;

  constructor(context: ReadersContext) {
    this.#context = context;
    this.#lanes = Array.from({ length: LANES }, () => this.#takeTurns());
  }

  get size(): number {
    return this.#shares.size;
  }

  get unsaved(): number {
    return [...this.#shares.values()].filter(({ saver }) => saver.failing).length;
  }

  of(topic: string): TopicReader | undefined {
    return this.#shares.get(topic)?.reader;
  }

  /**
   * Reads just these topics from now on. One that is given up is not stored once more, because its
   * next reader may already be storing it.
   */
  keep(topics: ReadonlySet<string>): void {
    if (this.#stopped) return;
    for (const [topic, { reader, dueAt }] of this.#shares) {
      if (topics.has(topic)) continue;
      this.#shares.delete(topic);
      if (dueAt !== Infinity) reader.close();
    }
    for (const topic of topics) {
      if (this.#shares.has(topic)) continue;
      const reader = new TopicReader(topic, this.#context);
      this.#shares.set(topic, { reader, saver: new TopicSaver(reader), dueAt: 0 });
    }
  }

  /** Resolves when the last turns have ended and every topic is stored. */
  async stop(): Promise<void> {
    this.#stopped = true;
    await Promise.all(this.#lanes);
    for (const { saver } of this.#shares.values())
      await saver.save(this.#context.shared(), true).catch(this.#context.onTrouble);
  }

  async #takeTurns(): Promise<void> {
    while (!this.#stopped) {
      const share = this.#longestDue();
      await (share ? this.#turn(share) : delay(IDLE_MS));
    }
  }

  #longestDue(): Share | undefined {
    let found: Share | undefined;
    for (const share of this.#shares.values()) {
      if (share.dueAt <= (found?.dueAt ?? performance.now())) found = share;
    }
    return found;
  }

  async #turn(share: Share): Promise<void> {
    const { reader, saver } = share;
    const isOurs = (): boolean => this.#shares.get(reader.topic) === share;
    share.dueAt = Infinity;
    const more = await reader.turn();
    if (isOurs()) await saver.save(this.#context.shared()).catch(this.#context.onTrouble);
    if (!isOurs()) reader.close();
    const pauseMs = Math.max(SHORTEST_PAUSE_MS, PAUSE_MS_PER_TOPIC * this.#shares.size);
    share.dueAt = performance.now() + (more ? 0 : pauseMs);
  }
}
