/**
 * The items that wait to be written to one topic, oldest first. The caller removes an item only
 * once it is written or given up, so a failed write is repeated in order. The queue has no limit of
 * its own, so the caller must watch `bytes`.
 */
export class WriteQueue<Item> {
  readonly #items: Item[] = [];
  readonly #sizeOf: (item: Item) => number;
  #bytes = 0;

  constructor(sizeOf: (item: Item) => number) {
    this.#sizeOf = sizeOf;
  }

  get length(): number {
    return this.#items.length;
  }

  get bytes(): number {
    return this.#bytes;
  }

  get oldest(): Item | undefined {
    return this.#items[0];
  }

  add(item: Item): void {
    this.#items.push(item);
    this.#bytes += this.#sizeOf(item);
  }

  /** The oldest items that together fit in `maxBytes`. The very oldest is included at any size. */
  peek(maxBytes: number): Item[] {
    const items: Item[] = [];
    let bytes = 0;
    for (const item of this.#items) {
      bytes += this.#sizeOf(item);
      if (bytes > maxBytes && items.length > 0) break;
      items.push(item);
    }
    return items;
  }

  /** Removes and returns the oldest `count` items. */
  remove(count: number): Item[] {
    const removed = this.#items.splice(0, count);
    for (const item of removed) this.#bytes -= this.#sizeOf(item);
    return removed;
  }
}
