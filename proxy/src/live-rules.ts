import { watchRules, type RuleSet } from '@kafka-gatekeeper/rules';
import { messageOf } from '@kafka-gatekeeper/wire';
import type { Logger } from '@kafka-gatekeeper/service';
import type { ProxyConfig } from './config.ts';
import type { Metrics } from './metrics/metrics.ts';

/** The rules in force. A load that fails, at any step, leaves the last good ones in place. */
export class LiveRules {
  current: RuleSet;
  error: string | undefined;
  readonly #log: Logger;
  readonly #metrics: Metrics;
  #watcher: { close(): void } | undefined;
  #reloading = Promise.resolve();

  constructor(initial: RuleSet, log: Logger, metrics: Metrics) {
    this.current = initial;
    this.#log = log;
    this.#metrics = metrics;
    metrics.gauge(
      'rules_last_reload_successful',
      '0 while the files on disk are not in force.',
      () => Number(this.error === undefined),
    );
    metrics.gauge(
      'rules_loaded',
      'The number of rules in force, by revision.',
      () => ({ [this.current.revision]: this.current.rules.length }),
      'revision',
    );
    this.#announce();
  }

  /** `prepare` may refuse a rule set by throwing. `applied` runs once it is in force. */
  watch(
    { rulesPath, gateway }: Pick<ProxyConfig, 'rulesPath' | 'gateway'>,
    prepare: (rules: RuleSet) => Promise<void>,
    applied: (rules: RuleSet) => void,
  ): void {
    const inTurn = (step: () => Promise<void> | void): void => {
      this.#reloading = this.#reloading.then(step).catch((error: unknown) => this.#failed(error));
    };
    this.#watcher = watchRules(rulesPath, {
      gateway,
      current: this.current,
      onError: (error) => inTurn(() => this.#failed(error)),
      onLoad: (rules) =>
        inTurn(async () => {
          await prepare(rules);
          this.current = rules;
          applied(rules);
          this.#announce();
          this.#metrics.reloads.inc({ result: this.error === undefined ? 'success' : 'failure' });
        }),
    });
  }

  close(): void {
    this.#watcher?.close();
  }

  /** A load that could not read one resource has failed, even though the others are in force. */
  #announce(): void {
    const { revision, rules, policies, skipped } = this.current;
    this.error = skipped.length > 0 ? skipped.join('\n') : undefined;
    for (const cause of skipped) this.#log.error({ cause }, 'cannot read a resource');
    this.#log.info({ revision, rules: rules.length, policies: policies.length }, 'rules loaded');
  }

  #failed(error: unknown): void {
    this.error = messageOf(error);
    this.#metrics.reloads.inc({ result: 'failure' });
    const fields = { cause: this.error, revision: this.current.revision };
    this.#log.error(fields, 'reload failed, and the last good rules stay in force');
  }
}
