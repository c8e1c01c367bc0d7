/**
 * The matches of hashes that wait for their records to be read. A batch that was sent twice has
 * thousands of them, so only a few pairs of each owner are read, and vouch for the rest.
 */
import { addRange } from '../incidents.ts';
import type { Place, Suspect } from '../state.ts';

const PAIRS_FOR_AN_OWNER = 4;
const MOST_OWNERS = 1000;
/** The records of one batch lie close together, with few others between them. */
const NEAR = 100;

export class Suspects {
  readonly #byOwner = new Map<string, Suspect[]>();

  constructor(saved: readonly Suspect[] = []) {
    for (const [owner, suspects] of Map.groupBy(saved, (each) => each.owner)) {
      this.#byOwner.set(owner, suspects);
    }
  }

  /** Returns false if there is no room for the match. */
  add(owner: string, first: Place, second: Place): boolean {
    const suspects = this.#byOwner.get(owner) ?? [];
    if (suspects.length === 0 && this.#byOwner.size >= MOST_OWNERS) return false;
    this.#byOwner.set(owner, suspects);
    if (suspects.length < PAIRS_FOR_AN_OWNER)
      suspects.push({ owner, first, second, count: 0, offsets: [] });
    const suspect = suspects.at(-1)!;
    const { partition, offset } = second;
    suspect.count++;
    addRange(suspect.offsets, { partition, begin: offset, end: offset + 1, first }, NEAR);
    return true;
  }

  /** Returns false if it had been taken already. */
  take(suspect: Suspect): boolean {
    const suspects = this.#byOwner.get(suspect.owner) ?? [];
    if (!suspects.includes(suspect)) return false;
    suspects.splice(suspects.indexOf(suspect), 1);
    if (suspects.length === 0) this.#byOwner.delete(suspect.owner);
    return true;
  }

  all(): Suspect[] {
    return [...this.#byOwner.values()].flat();
  }

  clear(): void {
    this.#byOwner.clear();
  }
}
