/**
 * Writes this proxy's rules to the quarantine log, for `replay` and `release` to check. A proxy
 * that is killed leaves its announcement behind. So those commands erase an announcement that
 * blocks them, and a proxy that is still running writes its own again.
 */
import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { PROXY_KEY, QUARANTINE_VERSION, type ProxyRules } from '@kafka-gatekeeper/stored';
import { enforcedRules, type RuleSet } from '@kafka-gatekeeper/rules';
import type { QuarantineLog } from './log.ts';

export class Announcement {
  readonly #key = PROXY_KEY + randomUUID();
  readonly #log: QuarantineLog;
  #wanted: ProxyRules | null = null;
  /** The announcement that was last sent to the log, as JSON. It is empty after a failed write. */
  #written = 'null';
  #writing = Promise.resolve();

  constructor(log: QuarantineLog) {
    this.#log = log;
    log.on('erased', (key) => {
      if (key !== this.#key) return;
      this.#written = 'null';
      void this.#write();
    });
  }

  /**
   * Writes the enforced rules to the quarantine log if they have changed. It never rejects: after a
   * failure, the next call tries again.
   */
  announce(ruleSet: RuleSet): Promise<void> {
    const rules = enforcedRules(ruleSet.rules);
    this.#wanted =
      rules.length > 0 ? { version: QUARANTINE_VERSION, host: hostname(), rules } : null;
    return this.#write();
  }

  withdraw(): Promise<void> {
    this.#wanted = null;
    return this.#write();
  }

  #write(): Promise<void> {
    const write = async (): Promise<void> => {
      const json = JSON.stringify(this.#wanted);
      if (json === this.#written || this.#log.denied) return;
      // Set before the write, because an erasure that arrives during the write must override it.
      this.#written = json;
      await this.#log.write([[this.#key, this.#wanted]]).catch(() => (this.#written = ''));
    };
    this.#writing = this.#writing.then(write);
    return this.#writing;
  }
}
