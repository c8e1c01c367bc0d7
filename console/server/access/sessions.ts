/** Tracks sign-outs. They are stored in the console's journal topic, so all auditors see them. */
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { waitAtMost, type Logger } from '@kafka-gatekeeper/service';
import { messageOf } from '@kafka-gatekeeper/wire';
import { HttpError } from '../http/http-error.ts';
import type { ConsoleJournal } from '../journal/journal.ts';
import type { SignOut } from '@kafka-gatekeeper/stored/console-journal';

const WAIT_FOR_KAFKA_MS = 5000;
const RETRY_MS = 250;

export class LoginSessions {
  readonly #journal: ConsoleJournal;
  readonly #log: Logger;
  readonly #ownPrefix = `${randomUUID()}.`;
  /** The writes of sign-outs that Kafka has not stored yet, by session id. */
  readonly #unstored = new Map<string, Promise<void>>();
  #firstRead: Promise<void> | undefined;

  constructor(journal: ConsoleJournal, log: Logger) {
    this.#journal = journal;
    this.#log = log;
  }

  newId(): string {
    return this.#ownPrefix + randomUUID();
  }

  /**
   * Whether the session has not been signed out. It uses only the sign-outs already read, so pages
   * stay up while Kafka is down. An auditor that has never read the journal topic accepts only the
   * sessions that it started itself.
   */
  async isOpen(cookie: SignOut): Promise<boolean> {
    const journal = this.#journal;
    if (!cookie.session.startsWith(this.#ownPrefix)) {
      this.#firstRead ??= waitAtMost(WAIT_FOR_KAFKA_MS, journal.loaded);
      await this.#firstRead;
      if (journal.staleness().updatedAt === null) return false;
    }
    return !journal.endedSessions.has(cookie);
  }

  /** Reads all sign-outs stored so far, or throws 503. It is called before an admin's change. */
  async catchUp(): Promise<void> {
    const timeout = AbortSignal.timeout(WAIT_FOR_KAFKA_MS);
    let cause = 'it does not answer';
    let caughtUp = false;
    const tryUntilTimeout = async (): Promise<void> => {
      while (!caughtUp && !timeout.aborted) {
        try {
          await this.#journal.catchUp();
          caughtUp = true;
        } catch (error) {
          cause = messageOf(error);
          await sleep(RETRY_MS);
        }
      }
    };
    await waitAtMost(WAIT_FOR_KAFKA_MS, tryUntilTimeout());
    if (caughtUp) return;
    this.#log.warn({ cause }, 'refused a change, since sign-outs cannot be read');
    throw new HttpError(
      503,
      `cannot reach Kafka to check that you are still signed in, so nothing was changed: ${cause}`,
    );
  }

  /**
   * Ends the session on this auditor at once, and stores the sign-out in Kafka for the other
   * replicas. If that takes too long it throws, but keeps trying.
   */
  async end(cookie: SignOut): Promise<void> {
    const { session } = cookie;
    if (!this.#journal.endedSessions.has(cookie)) {
      this.#journal.endedSessions.add(cookie);
      const stored = this.#store(cookie).finally(() => this.#unstored.delete(session));
      this.#unstored.set(session, stored);
    }
    await waitAtMost(WAIT_FOR_KAFKA_MS, this.#unstored.get(session));
    if (!this.#unstored.has(session)) return;
    throw new HttpError(
      503,
      'you are signed out here, but Kafka has not stored that yet. Until it has, other replicas accept a copy of your cookie. The auditor keeps trying',
    );
  }

  async #store(signOut: SignOut): Promise<void> {
    for (let tries = 0; Date.now() < signOut.expiresAt; tries++) {
      try {
        return await this.#journal.addSignOut(signOut);
      } catch (error) {
        if (tries === 0) this.#log.warn({ cause: messageOf(error) }, 'cannot store a sign-out yet');
        await sleep(4 * RETRY_MS, undefined, { ref: false });
      }
    }
  }
}
