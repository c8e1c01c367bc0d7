import type { AuditPolicy, LoadedStatus } from '@kafka-gatekeeper/crds';
import type { Logger } from 'pino';
import { Gauge, type Registry } from 'prom-client';
import { loadedResources, loadRules, type RuleSet } from './rule-set.ts';
import { watchRules } from './watch.ts';

export interface RulesOptions {
  rulesPath: string | undefined;
  /** Only this gateway's resources are in force. */
  gateway: string | undefined;
}

/** The rules in force. A bad file stops the start; later it leaves the last good ones in place. */
export class LiveRules {
  /** Undefined when the auditor was given no rules path. */
  current: RuleSet | undefined;
  #reloadError: string | undefined;
  #watcher: { close(): void } | undefined;

  static async open(options: RulesOptions, registry: Registry, log: Logger): Promise<LiveRules> {
    const { rulesPath, gateway } = options;
    const rules = new LiveRules();
    if (rulesPath === undefined) {
      if (gateway !== undefined) throw new Error('--gateway needs --rules, to choose from');
      return rules;
    }
    new Gauge({
      name: 'kafka_gatekeeper_rules_last_reload_successful',
      help: '0 while the files on disk are not in force.',
      registers: [registry],
      collect() {
        this.set(Number(rules.#reloadError === undefined));
      },
    });
    rules.#use(await loadRules(rulesPath, { gateway }), log);
    rules.#watcher = watchRules(rulesPath, {
      gateway,
      current: rules.current,
      onLoad: (ruleSet) => rules.#use(ruleSet, log),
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

  /** A load that skips a resource has failed, since what is on disk is not all in force. */
  #use(ruleSet: RuleSet, log: Logger): void {
    const { revision, skipped } = ruleSet;
    this.current = ruleSet;
    this.#reloadError = skipped.length > 0 ? skipped.join('\n') : undefined;
    if (skipped.length === 0) log.info({ revision }, 'loaded rules');
    else log.error({ revision, cause: this.#reloadError }, 'loaded only some of the rules');
  }
}
