/**
 * Remembers where and when each key was last seen, in 16 bytes a key: a hash, a partition, an
 * offset and a second. It is many small open-addressing tables, so that growing one needs little
 * spare memory and little time.
 */
import { hash } from 'node:crypto';
import type { MemoryBudget } from '../budget.ts';
import type { Place } from '../state.ts';

export const SHARDS = 256;
/** An entry's words: 32 bits of hash; 16 more with the partition; the offset; the second. */
const WORDS = 4;
const TAG = 1;
const OFFSET = 2;
const SECOND = 3;
const ENTRY_BYTES = WORDS * 4;
const FEWEST_SLOTS = 16;
const LOAD_WHEN_FULL = 0.85;
const LOAD_WHEN_BUILT = 0.68;
/** Keys leave some of the budget, so that they cannot keep out other monitors' new owners. */
const BUDGET_SHARE = 0.9;
const UINT32 = 2 ** 32;

export interface Sighting extends Place {
  readonly second: number;
}

interface Shard {
  /** A slot whose second is 0 is empty. */
  words: Uint32Array<ArrayBuffer>;
  used: number;
  /** It could not grow, and will not try again before the next `expire`. */
  stuck: boolean;
}

/** The slot of a hash, or else the empty slot where it belongs, as an index into the words. */
function find(words: Uint32Array, high: number, low: number): number {
  let at = Math.floor((high / UINT32) * (words.length / WORDS)) * WORDS;
  while (words[at + SECOND] !== 0 && (words[at] !== high || words[at + TAG]! >>> 16 !== low)) {
    at += WORDS;
    if (at === words.length) at = 0;
  }
  return at;
}

function isFull({ words, used }: Shard): boolean {
  return used >= (words.length / WORDS) * LOAD_WHEN_FULL;
}

export class KeyTable {
  readonly #budget: MemoryBudget;
  readonly #secret: string;
  readonly #shards: Shard[];
  /** The highest offset of each partition, which gives back the bits that an entry lacks. */
  readonly #highest: number[] = [];
  #oldestSecond = 1;
  #swept = 0;

  constructor(budget: MemoryBudget, secret: string) {
    this.#budget = budget;
    this.#secret = secret;
    const words = new Uint32Array(0);
    this.#shards = Array.from({ length: SHARDS }, () => ({ words, used: 0, stuck: false }));
  }

  /** Enters a key, and returns the sighting that has the same hash, if there is one. */
  put(key: string, sighting: Sighting): Sighting | 'new' | 'no room' {
    const digest = hash('sha256', this.#secret + key, 'binary');
    const pair = (at: number): number => (digest.charCodeAt(at) << 8) | digest.charCodeAt(at + 1);
    const high = pair(0) * 0x10000 + pair(2);
    const low = pair(4);
    const shard = this.#shards[digest.charCodeAt(6)]!;
    if (isFull(shard) && !shard.stuck) this.#rebuild(shard);
    const { words } = shard;
    if (words.length === 0) return 'no room';

    const { partition, offset, second } = sighting;
    this.#highest[partition] = Math.max(this.#highest[partition] ?? 0, offset);
    const at = find(words, high, low);
    const known = words[at + SECOND] === 0 ? undefined : this.#sightingAt(words, at);
    if (!known && isFull(shard)) return 'no room';
    if (!known) shard.used++;
    if (!known || known.second <= second) {
      words[at] = high;
      words[at + TAG] = (low << 16) | partition;
      words[at + OFFSET] = offset;
      words[at + SECOND] = Math.max(1, second);
    }
    return known ?? 'new';
  }

  /** Lets the keys from before a second go, and shrinks the next `shards` tables if it pays. */
  expire(oldestSecond: number, shards: number): void {
    this.#oldestSecond = Math.max(1, oldestSecond);
    for (const shard of this.#shards) shard.stuck = false;
    for (let done = 0; done < shards; done++) {
      const shard = this.#shards[this.#swept++ % SHARDS]!;
      const slots = shard.words.length / WORDS;
      if (slots > FEWEST_SLOTS && this.#live(shard) < slots / 2) this.#rebuild(shard);
    }
  }

  close(): void {
    for (const shard of this.#shards.splice(0)) this.#budget.release(shard.words.byteLength);
  }

  #sightingAt(words: Uint32Array, at: number): Sighting {
    const partition = words[at + TAG]! & 0xffff;
    const highest = this.#highest[partition]!;
    const offset = highest - ((highest - words[at + OFFSET]!) % UINT32);
    return { partition, offset, second: words[at + SECOND]! };
  }

  #live({ words }: Shard): number {
    let live = 0;
    for (let at = SECOND; at < words.length; at += WORDS) {
      if (words[at]! >= this.#oldestSecond) live++;
    }
    return live;
  }

  /** Copies the keys that have not expired into a table of the right size, if the budget allows. */
  #rebuild(shard: Shard): void {
    const old = shard.words;
    const live = this.#live(shard);
    let slots = Math.max(FEWEST_SLOTS, Math.ceil(live / LOAD_WHEN_BUILT));
    const moreBytes = slots * ENTRY_BYTES - old.byteLength;
    if (moreBytes <= 0) this.#budget.release(-moreBytes);
    else if (!this.#budget.take(moreBytes, BUDGET_SHARE)) {
      shard.stuck = true;
      if (live === shard.used) return;
      slots = old.length / WORDS;
    }
    const words = new Uint32Array(slots * WORDS);
    for (let from = 0; from < old.length; from += WORDS) {
      if (old[from + SECOND]! < this.#oldestSecond) continue;
      const to = find(words, old[from]!, old[from + TAG]! >>> 16);
      for (let word = 0; word < WORDS; word++) words[to + word] = old[from + word]!;
    }
    shard.words = words;
    shard.used = live;
    // This frees it now. Left to the garbage collector, old tables take as much again as the new.
    if (old.length > 0) old.buffer.transfer(0);
  }
}
