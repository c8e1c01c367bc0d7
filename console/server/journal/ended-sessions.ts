import { LRUCache } from 'lru-cache';
import type { SignOut } from '@kafka-gatekeeper/stored/console-journal';

const MAX_SESSIONS = 100_000;

/** The sessions that were signed out before their cookies expired. */
export class EndedSessions {
  /**
   * Every session that expires by this time counts as ended. An evicted sign-out therefore still
   * holds, at the price of also ending open sessions that expire before it.
   */
  #evictedUntil = 0;
  readonly #expiryById = new LRUCache<string, number>({
    // `max` would allocate room for every entry at once.
    maxSize: MAX_SESSIONS,
    sizeCalculation: () => 1,
    dispose: (expiresAt, _session, reason) => {
      if (reason === 'evict') this.#evictedUntil = Math.max(this.#evictedUntil, expiresAt);
    },
  });

  add({ session, expiresAt }: SignOut): void {
    if (expiresAt > Date.now()) this.#expiryById.set(session, expiresAt);
  }

  has({ session, expiresAt }: SignOut): boolean {
    return expiresAt <= this.#evictedUntil || this.#expiryById.has(session);
  }
}
