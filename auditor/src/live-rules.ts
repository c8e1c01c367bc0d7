import type { AuditPolicy, LoadedStatus } from '@kafka-gatekeeper/crds';
import { loadedResources, loadRules, watchRules, type RuleSet } from '@kafka-gatekeeper/rules';
import type { Logger } from '@kafka-gatekeeper/service';

/** The rules in force. A bad file stops the start; later it leaves the last good ones in place. */
export class LiveRules {
  /** Undefined when the auditor was given no rules path. */
  current: RuleSet | undefined;
  #reloadError: string | undefined;
  #watcher: { close(): void } | undefined;

  static async open(path: string | undefined, log: Logger): Promise<LiveRules> {
    const rules = new LiveRules();
    if (path === undefined) return rules;
    rules.current = await loadRules(path);
    rules.#watcher = watchRules(path, {
      current: rules.current,
      onLoad(ruleSet) {
        rules.current = ruleSet;
        rules.#reloadError = undefined;
        log.info({ revision: ruleSet.revision }, 'loaded rules');
      },
      onError({ message }) {
        rules.#reloadError = message;
        log.error({ cause: message }, 'kept the last good rules');
      },
    });
    return rules;
  }

  get policies(): readonly AuditPolicy[] {
    return this.current?.policies ?? [];
  }

  status(): Pick<LoadedStatus, 'revision' | 'resources' | 'reloadError'> {
    const loaded = this.current ? loadedResources(this.current) : { revision: '', resources: [] };
    return { ...loaded, reloadError: this.#reloadError };
  }

  close(): void {
    this.#watcher?.close();
  }
}
