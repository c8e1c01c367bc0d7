import type { AuditPolicy, LoadedStatus } from '@kafka-gatekeeper/crds';
import type { Logger } from 'pino';
import { Gauge, type Registry } from 'prom-client';
import type { Decoding } from '../engine/decoders.ts';
import { loadedResources, loadRules, type RuleSet } from './rule-set.ts';
import { watchRules } from './watch.ts';

export interface RulesOptions {
  rulesPath: string | undefined;
  /** Only this gateway's resources are in force. */
  gateway: string | undefined;
  decoding?: Decoding;
}

/** How a program takes part in a reload. Reloads never overlap. */
export interface ReloadHooks {
  /** Runs before the new rules are in force, and can refuse them by throwing. */
  prepare?(rules: RuleSet): Promise<void>;
  /** Runs as soon as the new rules are in force. */
  applied?(rules: RuleSet): void;
  /** Runs at the end of every attempt to reload. */
  finished?(result: 'success' | 'failure'): void;
}

/**
 * The rules in force, reloaded when their files change. A reload that fails leaves the last good
 * rules in force. `current` is undefined only in a program that was given no rules path.
 */
export class LiveRules<Current extends RuleSet | undefined = RuleSet | undefined> {
  current: Current | RuleSet;
  readonly #log: Logger;
  #reloadError: string | undefined;
  #watcher: { close(): void } | undefined;
  #reloading = Promise.resolve();

  /** Loads the rules and watches their files. Throws if the first load fails. */
  static async open(options: RulesOptions, registry: Registry, log: Logger): Promise<LiveRules> {
    const { rulesPath, gateway, decoding } = options;
    if (rulesPath === undefined) {
      if (gateway !== undefined) throw new Error('--gateway needs --rules, to choose from');
      return new LiveRules(undefined, registry, log);
    }
    const rules = new LiveRules(await loadRules(rulesPath, { gateway, decoding }), registry, log);
    rules.watch({ rulesPath, gateway });
    return rules;
  }

  /** Starts from rules that the caller has loaded. Nothing is reloaded until `watch` is called. */
  constructor(initial: Current, registry: Registry, log: Logger) {
    this.current = initial;
    this.#log = log;
    if (initial === undefined) return;
    const gauge: Gauge = new Gauge({
      name: 'kafka_gatekeeper_rules_last_reload_successful',
      help: '0 while the files on disk are not in force.',
      registers: [registry],
      collect: () => gauge.set(Number(this.#reloadError === undefined)),
    });
    this.#noteLoaded(initial);
  }

  watch(source: { rulesPath: string; gateway?: string }, hooks: ReloadHooks = {}): void {
    const enqueue = (reload: () => Promise<void>): void => {
      this.#reloading = this.#reloading
        .then(reload)
        .catch((error: unknown) => this.#noteFailure(error))
        .then(() => hooks.finished?.(this.#reloadError === undefined ? 'success' : 'failure'));
    };
    this.#watcher = watchRules(source.rulesPath, {
      gateway: source.gateway,
      current: this.current,
      onLoad: (rules) => enqueue(() => this.#apply(rules, hooks)),
      onError: (error) => enqueue(() => Promise.reject(error)),
    });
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

  async #apply(rules: RuleSet, hooks: ReloadHooks): Promise<void> {
    await hooks.prepare?.(rules);
    this.current = rules;
    hooks.applied?.(rules);
    this.#noteLoaded(rules);
  }

  /** A load that had to skip a resource counts as failed, although the other resources are in force. */
  #noteLoaded({ revision, rules, policies, skipped }: RuleSet): void {
    this.#reloadError = skipped.length > 0 ? skipped.join('\n') : undefined;
    for (const cause of skipped) this.#log.error({ cause }, 'cannot read a resource');
    this.#log.info({ revision, rules: rules.length, policies: policies.length }, 'rules loaded');
  }

  #noteFailure(error: unknown): void {
    this.#reloadError = error instanceof Error ? error.message : String(error);
    const fields = { cause: this.#reloadError, revision: this.current?.revision };
    this.#log.error(fields, 'reload failed, and the last good rules stay in force');
  }
}
