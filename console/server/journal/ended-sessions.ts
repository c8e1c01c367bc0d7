import type { SignOut } from './schemas.ts';

const MAX_SESSIONS = 100_000;

/** The sessions that were signed out. Each is kept until its cookie would have expired. */
export class EndedSessions {
  readonly #expiryById = new Map<string, number>();
  /** Every session that expires by this time counts as ended, so forgetting one never revives it. */
  #forgottenUntil = 0;

  add({ session, expiresAt }: SignOut): void {
    const now = Date.now();
    if (expiresAt > now) this.#expiryById.set(session, expiresAt);
    for (const [oldest, expiry] of this.#expiryById) {
      if (expiry > now && this.#expiryById.size <= MAX_SESSIONS) break;
      this.#expiryById.delete(oldest);
      this.#forgottenUntil = Math.max(this.#forgottenUntil, expiry);
    }
  }

  has({ session, expiresAt }: SignOut): boolean {
    return expiresAt <= this.#forgottenUntil || this.#expiryById.has(session);
  }
}
