import type { ConnectionOptions } from '@kafka-gatekeeper/wire';
import type { Logger } from 'pino';
import type { Registry } from 'prom-client';
import type { LiveRules } from './live-rules.ts';
import { registerViewMetrics } from './view/metrics.ts';
import type { AuditView, Finding, Freshness, PartitionView } from './view/schemas.ts';

export interface AuditOptions {
  connection: ConnectionOptions;
  topicPrefix: string;
  facility: string;
  readBytesPerSecond: number;
}

export class AuditService implements AuditView {
  readonly #rules: LiveRules;

  constructor(_options: AuditOptions, rules: LiveRules, registry: Registry, _log: Logger) {
    this.#rules = rules;
    registerViewMetrics(registry, this);
  }

  start(): void {}

  async stop(): Promise<void> {}

  freshness(): Freshness {
    const policies = this.#rules.policies.length;
    return { policies, loaded: policies === 0, updatedAt: null, stale: policies > 0 };
  }

  partitions(): readonly PartitionView[] {
    return [];
  }

  findings(): readonly Finding[] {
    return [];
  }

  async acknowledge(): Promise<Finding | undefined> {
    return undefined;
  }
}
