/**
 * Decides whose lookup goes next, so that random ids neither flood the registry nor delay a real id.
 * Only lookups that find nothing use up an allowance, so a cold start is not slowed.
 */
import { Allowance } from './allowance.ts';
import type { SchemaId } from './lookup.ts';

const MISSES_OF_ALL = { burst: 100, perSecond: 20 };
const MISSES_OF_LANE = { burst: 40, perSecond: 5 };

export const MAX_IN_LANE = 1000;
const MAX_IN_ALL = 10_000;
/** A lane has room for this many, however full the others are. */
const MIN_IN_LANE = 8;
/** An ordinary batch has no more new ids than this. */
const FEW = 2;

/**
 * How unlikely an id is to be real, from 0 to 2. Registries count their ids up from a small number,
 * while random bytes mostly make a huge one. A GUID gives no such sign.
 */
export function oddness(id: SchemaId): number {
  if (typeof id === 'string') return 1;
  return id > 0 && id < 2 ** 24 ? 0 : 2;
}

/**
 * One asker's lookups of equal oddness. So a connection that carries garbage for one topic still gets
 * the real schemas of another.
 */
export class Lane<Item> {
  readonly items = new Set<Item>();
  readonly allowance = new Allowance(MISSES_OF_LANE);
  readonly oddness: number;
  missesInARow = 0;
  servedAt = 0;

  constructor(oddness: number) {
    this.oddness = oddness;
  }

  /** The lane with the least goes first. */
  get suspicion(): number {
    return this.missesInARow + this.oddness + (this.items.size > FEW ? 2 : 0);
  }
}

export class FairQueue<Item> {
  readonly #lanes = new Map<string, Lane<Item>>();
  readonly #allowance = new Allowance(MISSES_OF_ALL);
  #size = 0;

  get isIdle(): boolean {
    return this.#lanes.size === 0;
  }

  lane(asker: string, id: SchemaId): Lane<Item> {
    const name = `${oddness(id)} ${asker}`;
    const lane = this.#lanes.get(name) ?? new Lane<Item>(oddness(id));
    this.#lanes.set(name, lane);
    return lane;
  }

  /** Returns false if there is no room. An item may be in several lanes. */
  add(lane: Lane<Item>, item: Item): boolean {
    if (lane.items.has(item)) return true;
    if (lane.items.size >= (this.#size < MAX_IN_ALL ? MAX_IN_LANE : MIN_IN_LANE)) return false;
    lane.items.add(item);
    this.#size++;
    return true;
  }

  remove(lane: Lane<Item>, item: Item): void {
    if (lane.items.delete(item)) this.#size--;
  }

  /** Whether a lane's turn may be far off, so that a batch should not wait for it. */
  isThrottled(lane: Lane<Item>): boolean {
    if (lane.allowance.isSpent) return true;
    return this.#allowance.isSpent && lane.missesInARow > 0 && lane.items.size > FEW;
  }

  /** Gives a turn to the first lane in which `choose` finds an item. Call `endTurn` afterwards. */
  startTurn(choose: (items: Set<Item>) => Item | undefined): [Lane<Item>, Item] | undefined {
    if (this.#allowance.isSpent) return undefined;
    const lanes = [...this.#lanes.values()].filter(({ allowance }) => !allowance.isSpent);
    lanes.sort((a, b) => a.suspicion - b.suspicion || a.servedAt - b.servedAt);
    for (const lane of lanes) {
      const item = choose(lane.items);
      if (item === undefined) continue;
      lane.servedAt = performance.now();
      lane.allowance.take();
      this.#allowance.take();
      return [lane, item];
    }
    return undefined;
  }

  endTurn(lane: Lane<Item>, isFound: boolean): void {
    lane.missesInARow = isFound ? 0 : lane.missesInARow + 1;
    if (!isFound) return;
    lane.allowance.giveBack();
    this.#allowance.giveBack();
  }

  forgetIdleLanes(): void {
    for (const [name, lane] of this.#lanes) {
      if (lane.items.size === 0 && lane.allowance.isFull) this.#lanes.delete(name);
    }
  }
}
