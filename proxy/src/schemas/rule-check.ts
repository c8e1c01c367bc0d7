/**
 * Compares the rules with their schemas in the background, and reports what does not fit in the log,
 * a gauge and `/status`. Schemas change with no reload, so each rule comes up again after a while.
 */
import { setImmediate as yieldToEventLoop, setTimeout as sleep } from 'node:timers/promises';
import { qualifiedName, type GatekeeperRule, type SchemaReport } from '@kafka-gatekeeper/crds';
import type { FileProblem, LatestSchemas, RuleSet } from '@kafka-gatekeeper/rules';
import { LRUCache } from 'lru-cache';
import { Gauge } from 'prom-client';
import type { Extension, ExtensionContext } from '../extension.ts';
import { PREFIX } from '../metrics/record-metrics.ts';

interface Pace {
  /** The least time between two questions to the registry. */
  readonly requestMs: number;
  /** When a rule that fits is compared again. */
  readonly repeatMs: number;
  /** When a rule that does not fit, or that got no answer, is compared again. */
  readonly retryMs: number;
}

const PACE: Pace = { requestMs: 200, repeatMs: 300_000, retryMs: 30_000 };

/** Rules that come up together often share a subject. A schema can be large, so few are kept. */
const SHARED_ANSWERS = 4;
const PROBLEMS_IN_STATUS = 5;
const PROBLEM_LENGTH = 500;

interface RuleState {
  dueAt: number;
  /** Undefined until the rule has been compared. */
  problems?: readonly FileProblem[];
  hasFailed?: boolean;
}

type Context = Pick<ExtensionContext, 'log' | 'registry' | 'rules'> & {
  readonly config: Pick<ExtensionContext['config'], 'sidecar'>;
};

/** A rule's position in the operator's file means nothing to its author, and changes with other rules. */
function describe({ field, message }: FileProblem): string {
  return `${field.replace(/^resources\[\d+\]\./, '')}: ${message}`;
}

export class SchemaCheck implements Extension {
  readonly #context: Context;
  readonly #pace: Pace;
  readonly #schemas: LatestSchemas | undefined;
  readonly #answers: LRUCache<string, ReturnType<LatestSchemas['latest']>>;
  readonly #stopping = new AbortController();
  #states = new Map<GatekeeperRule, RuleState>();
  #loads = 0;
  #nextRequestAt = 0;
  #isRunning = false;
  #timer: NodeJS.Timeout | undefined;
  #lastFailure: string | undefined;

  constructor(context: Context, schemas: LatestSchemas | undefined, pace = PACE) {
    this.#context = context;
    this.#pace = pace;
    this.#schemas = schemas && { latest: (subject) => this.#latest(subject, schemas) };
    const ttl = Math.ceil(pace.retryMs / 2);
    this.#answers = new LRUCache({ max: SHARED_ANSWERS, ttl, ttlAutopurge: true });
    const gauge: Gauge = new Gauge({
      name: `${PREFIX}rule_schema_problems`,
      help: 'The places in a rule that do not fit its schemas. A rule that fits has no series.',
      labelNames: ['rule'],
      registers: [context.registry],
      collect: () => {
        gauge.reset();
        for (const [{ metadata }, { problems }] of this.#states) {
          if (problems?.length) gauge.set({ rule: qualifiedName(metadata) }, problems.length);
        }
      },
    });
  }

  start(): Promise<void> {
    this.rulesChanged(this.#context.rules());
    return Promise.resolve();
  }

  stop(): Promise<void> {
    this.#stopping.abort();
    clearTimeout(this.#timer);
    return Promise.resolve();
  }

  /** A reload keeps the object of a rule that has not changed, and so its state. */
  rulesChanged({ rules }: RuleSet): void {
    // The gateway's proxies compare the same rules. Hundreds of sidecars would only load the
    // registry, with accounts that may read just their own team's subjects.
    if (this.#context.config.sidecar) return;
    // Somebody is waiting to hear of the latest edit, so its rules go before all others.
    const dueAt = -++this.#loads;
    this.#states = new Map(rules.map((rule) => [rule, this.#states.get(rule) ?? { dueAt }]));
    // The edit may follow a change to the schema.
    this.#answers.clear();
    void this.#compareDueRules();
  }

  reports(): SchemaReport[] {
    return [...this.#states].flatMap(([{ metadata }, { problems, hasFailed }]) => {
      const { namespace, name } = metadata;
      if (!problems)
        return { namespace, name, state: hasFailed ? 'RegistryUnavailable' : 'Pending' };
      if (problems.length === 0) return [];
      const shown = problems.slice(0, PROBLEMS_IN_STATUS).map(describe);
      const texts = shown.map((text) => text.slice(0, PROBLEM_LENGTH));
      return { namespace, name, state: 'Mismatch', count: problems.length, problems: texts };
    });
  }

  async #compareDueRules(): Promise<void> {
    if (this.#isRunning) return;
    this.#isRunning = true;
    clearTimeout(this.#timer);
    await yieldToEventLoop();
    while (!this.#stopping.signal.aborted && this.#states.size > 0) {
      const [rule, state] = this.#states
        .entries()
        .reduce((a, b) => (b[1].dueAt < a[1].dueAt ? b : a));
      const waitMs = state.dueAt - performance.now();
      if (waitMs > 0) {
        if (this.#schemas) this.#timer = setTimeout(() => void this.#compareDueRules(), waitMs);
        break;
      }
      await this.#compare(rule, state);
      await yieldToEventLoop();
    }
    this.#isRunning = false;
  }

  async #compare(rule: GatekeeperRule, state: RuleState): Promise<void> {
    try {
      const problems = await this.#context.rules().schemaProblems(rule, this.#schemas);
      this.#logChanges(rule, state.problems ?? [], problems);
      state.problems = problems;
      state.hasFailed = false;
    } catch (error) {
      // What was found before still stands, so an outage clears no warning.
      state.hasFailed = true;
      this.#logFailure(rule, (error as Error).message);
    }
    const fits = !state.hasFailed && state.problems!.length === 0;
    const delayMs = fits ? this.#pace.repeatMs : this.#pace.retryMs;
    // Proxies that started together drift apart, so that they do not all ask at once.
    state.dueAt = performance.now() + delayMs * (1 + Math.random() / 4);
  }

  async #latest(subject: string, schemas: LatestSchemas): ReturnType<LatestSchemas['latest']> {
    const shared = this.#answers.get(subject);
    if (shared) return shared;
    const waitMs = Math.max(0, this.#nextRequestAt - performance.now());
    await sleep(waitMs, undefined, { signal: this.#stopping.signal });
    this.#nextRequestAt = performance.now() + this.#pace.requestMs;
    const answer = schemas.latest(subject);
    this.#answers.set(subject, answer);
    return answer;
  }

  #logChanges(
    { metadata }: GatekeeperRule,
    before: readonly FileProblem[],
    now: readonly FileProblem[],
  ): void {
    const { log } = this.#context;
    const rule = qualifiedName(metadata);
    const known = new Set(before.map(describe));
    for (const problem of now.filter((each) => !known.has(describe(each)))) {
      const { file, line, field, message: cause } = problem;
      log.warn({ rule, file, line, field, cause }, 'a rule does not fit its schema');
    }
    if (before.length > 0 && now.length === 0) log.info({ rule }, 'a rule fits its schema again');
  }

  #logFailure({ metadata }: GatekeeperRule, cause: string): void {
    if (cause === this.#lastFailure || this.#stopping.signal.aborted) return;
    this.#lastFailure = cause;
    const fields = { rule: qualifiedName(metadata), cause };
    this.#context.log.warn(fields, 'cannot compare a rule with its schema');
  }
}
