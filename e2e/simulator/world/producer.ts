import { contentOf } from './batch.ts';
import { Connection, type ClientProgram } from './connection.ts';
import type { Log } from './log.ts';
import type { World } from './world.ts';

export class Producer {
  readonly #world: World;
  readonly #program: ClientProgram;
  /** The producer asks for acks=1. */
  readonly #leaderOnly: boolean;
  #connection: Connection | undefined;

  constructor(world: World) {
    const library = world.anyLibrary();
    const id = world.has('shared-id') ? library.sharedId : 'producer';
    this.#world = world;
    this.#program = world.program('producer', id, library, false);
    this.#leaderOnly = world.random.chance(0.2);
  }

  produce(log: Log): void {
    const world = this.#world;
    const { random } = world;
    if (!log.online) return;
    const transactional = random.chance(0.15);
    const aborts = transactional && random.chance(0.5);
    const form = transactional ? 'transactional' : 'plain';
    const content = contentOf(world.serial(), random.between(1, 8), form);
    // The same as acks=0, and as a lost acknowledgement: no proxy learns the offsets.
    if (world.strikes('direct-producer')) return void log.append(content, aborts);

    const isCorrupted = world.strikes('corrupt-produce');
    const stored = isCorrupted ? contentOf(world.serial(), content.size, form) : content;
    const { baseOffset: offset, entries } = log.append(stored, aborts);
    if (isCorrupted) world.trace?.(`the batch at ${offset} was corrupted on its way`);
    const leaderOnly = this.#leaderOnly && !transactional;
    const acknowledge = (): void => {
      if (!this.#connection?.isOpen) this.#connection = new Connection(world, this.#program);
      this.#connection.tapped!.produced({ log, offset, content, leaderOnly });
    };
    acknowledge();
    const acknowledged = { by: this.#connection!.proxy!, at: world.now };
    for (const entry of entries) {
      entry.acknowledged = acknowledged;
      entry.storedCorrupt = isCorrupted;
    }
    // A retry of an idempotent producer is acknowledged with the same offsets.
    while (random.chance(0.05)) {
      for (const entry of entries) entry.wasRetried = true;
      this.#connection!.close();
      acknowledge();
    }
  }
}
