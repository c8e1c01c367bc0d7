import { collectDefaultMetrics, Counter, Gauge, Registry } from 'prom-client';
import type { RulePlan } from './plan/rule-plan.ts';

const PREFIX = 'kafka_gatekeeper_operator';

export class OperatorMetrics {
  readonly registry = new Registry();
  readonly leader = this.#gauge('leader', 'Whether this replica leads.', []);
  readonly reconciles = this.#counter('reconciles_total', 'Steps of work.', ['queue', 'result']);
  readonly #writes = this.#counter('writes_total', 'Writes to the API server.', ['resource']);
  readonly #proxies = this.#gauge('proxies', 'Proxies of the gateway.', ['state']);
  readonly #resources = this.#gauge('resources', 'Resources for this gateway.', ['kind', 'state']);
  readonly #refused = this.#gauge(
    'refused_resource',
    'A resource whose newest generation is refused.',
    ['kind', 'resource', 'owner', 'reason'],
  );

  constructor(consoleUrl: string) {
    collectDefaultMetrics({ register: this.registry });
    const info = this.#gauge('info', 'Where alerts should link to.', ['console_url']);
    info.set({ console_url: consoleUrl }, 1);
  }

  /** Counts a write under the plural resource name in its API path, such as `configmaps`. */
  countWrite(path: string): void {
    const resource = /\/v1[a-z0-9]*\/(?:namespaces\/[^/]+\/)?([a-z]+)/.exec(path)![1]!;
    this.#writes.inc({ resource });
  }

  setGatewayGauges({ outcomes }: RulePlan, readyProxies: number): void {
    this.resetGatewayGauges();
    this.#proxies.set({ state: 'ready' }, readyProxies);
    for (const [key, { refusal, inForce }] of outcomes) {
      const [kind, namespace, name] = key.split('/') as [string, string, string];
      this.#resources.inc({ kind, state: refusal ? 'refused' : 'accepted' });
      if (!refusal) continue;
      const owner =
        inForce?.kind === 'AuditPolicy' ? inForce.spec.owner : inForce?.spec.owner?.default;
      const labels = { kind, resource: `${namespace}/${name}`, reason: refusal.reason };
      this.#refused.set({ ...labels, owner: owner ?? namespace }, 1);
    }
  }

  /**
   * Clears the gauges that only the leader updates, so that a former leader reports no stale
   * values.
   */
  resetGatewayGauges(): void {
    for (const gauge of [this.#proxies, this.#resources, this.#refused]) gauge.reset();
  }

  #gauge(name: string, help: string, labelNames: string[]): Gauge {
    return new Gauge({ name: `${PREFIX}_${name}`, help, labelNames, registers: [this.registry] });
  }

  #counter(name: string, help: string, labelNames: string[]): Counter {
    return new Counter({ name: `${PREFIX}_${name}`, help, labelNames, registers: [this.registry] });
  }
}
