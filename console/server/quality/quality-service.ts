import { editionOf, qualifiedName } from '@kafka-gatekeeper/crds';
import type { ConnectionOptions } from '@kafka-gatekeeper/kafka';
import type { LiveRules } from '@kafka-gatekeeper/rules/live';
import type { Logger, Unreadable } from '@kafka-gatekeeper/service';
import {
  QUALITY_VERSION,
  qualitySummary,
  qualityTopic,
  jsonOf,
  whyUnreadable,
} from '@kafka-gatekeeper/stored';
import type { RecordAccess } from '../http/permissions.ts';
import { Follower } from '../journal/follower.ts';
import { recentViolations, reportQuality } from './report.ts';
import type { ShownViolations } from './sample-schemas.ts';
import { showSample } from './samples.ts';
import type { QualityFilter, QualityReport, ViolationFilter } from './schemas.ts';
import { QualityStore } from './store.ts';

/** Consumes the counts that proxies write to the quality topic, and answers queries about them. */
export class QualityService {
  readonly #store = new QualityStore();
  readonly #follower: Follower;
  readonly #rules: LiveRules;

  constructor(
    connection: ConnectionOptions,
    topicPrefix: string,
    rules: LiveRules,
    unreadable: Unreadable,
    log: Logger,
  ) {
    this.#rules = rules;
    const topic = qualityTopic(topicPrefix);
    this.#follower = new Follower(connection, topic, log, (record) => {
      const receivedAt = Math.max(1, Math.min(record.timestamp, Date.now()));
      const { data } = qualitySummary.safeParse(jsonOf(record));
      if (data) return this.#store.add(data, receivedAt);
      this.#store.unread.add(receivedAt, 1);
      const place = { topic: topic.name, offset: record.offset };
      unreadable.add('summary', place, whyUnreadable(record, QUALITY_VERSION));
    });
  }

  start(): void {
    this.#follower.start();
  }

  stop(): void {
    this.#follower.stop();
  }

  report(filter: QualityFilter): QualityReport {
    const report = reportQuality(this.#store, filter, this.#follower.staleness(), Date.now());
    const rules = this.#rules.current?.rules ?? [];
    const own = new Map(
      rules.map(({ metadata }) => [qualifiedName(metadata), editionOf(metadata)]),
    );
    for (const proxy of report.proxies.filter(({ sidecar }) => sidecar)) {
      const editions = this.#store.editions.peek(proxy.revision);
      const others = editions?.filter(([name, edition]) => own.get(name) !== edition);
      proxy.otherRules = others?.map(([name]) => name);
    }
    return report;
  }

  violations(filter: ViolationFilter, recordAccess: RecordAccess): ShownViolations {
    const samples = recentViolations(this.#store, filter, Date.now());
    const records = samples.map((sample) => showSample(sample, this.#rules.current, recordAccess));
    return { ...this.#follower.staleness(), records };
  }
}
