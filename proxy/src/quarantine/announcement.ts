/**
 * Tells `replay` and `release` which rules this proxy enforces. A proxy that is killed leaves its
 * announcement behind. So they erase one that is in their way, and a running proxy writes it again.
 */
import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { PROXY_KEY, QUARANTINE_VERSION, type ProxyRules } from '@kafka-gatekeeper/stored';
import type { RuleSet } from '@kafka-gatekeeper/rules';
import type { QuarantineLog } from './log.ts';
import { enforcedRules } from './rules.ts';

export class Announcement {
  readonly #key = PROXY_KEY + randomUUID();
  readonly #log: QuarantineLog;
  #wanted: ProxyRules | null = null;
  /** What the log holds, as JSON. */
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

  /** Never rejects. After a failure, the next call tries again. */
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
      // Set first, so that an erasure that arrives during the write is not forgotten.
      this.#written = json;
      await this.#log.write([[this.#key, this.#wanted]]).catch(() => (this.#written = ''));
    };
    return (this.#writing = this.#writing.then(write));
  }
}
