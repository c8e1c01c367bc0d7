import { LRUCache } from 'lru-cache';
import type { SignOut } from '@kafka-gatekeeper/stored/console-journal';

const MAX_SESSIONS = 100_000;

/** The sessions that were signed out before their cookies expired. */
export class EndedSessions {
  /**
   * The latest expiry time of any sign-out evicted from the full cache. Every session that expires
   * by then counts as ended, even an open one, so that eviction never reopens a session.
   */
  #evictedUntil = 0;
  readonly #expiryById = new LRUCache<string, number>({
    // The limit is set with `maxSize`, because `max` would allocate room for every entry at once.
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
