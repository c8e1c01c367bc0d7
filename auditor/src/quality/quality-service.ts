import { qualifiedName, qualitySummary, qualityTopic } from '@kafka-gatekeeper/crds';
import type { ConnectionOptions } from '@kafka-gatekeeper/wire';
import type { Logger } from '@kafka-gatekeeper/service';
import { Follower, jsonOf } from '../journal/follower.ts';
import type { LiveRules } from '../live-rules.ts';
import { recentViolations, reportQuality } from './report.ts';
import type { QualityFilter, QualityReport, ViolationFilter, ViolationList } from './schemas.ts';
import { QualityStore } from './store.ts';

/** Data quality as the proxies have reported it. The topic is its only state. */
export class QualityService {
  readonly #store = new QualityStore();
  readonly #follower: Follower;
  readonly #rules: LiveRules;

  constructor(connection: ConnectionOptions, topicPrefix: string, rules: LiveRules, log: Logger) {
    this.#rules = rules;
    this.#follower = new Follower(connection, qualityTopic(topicPrefix), log, (record) => {
      const receivedAt = Math.max(1, Math.min(record.timestamp, Date.now()));
      const { data } = qualitySummary.safeParse(jsonOf(record));
      if (data) this.#store.add(data, receivedAt);
      else this.#store.unread.add(receivedAt, 1);
    });
  }

  start(): void {
    this.#follower.start();
  }

  stop(): void {
    this.#follower.stop();
  }

  report(filter: QualityFilter): QualityReport {
    return reportQuality(this.#store, filter, this.#follower.currency(), Date.now());
  }

  /** A rule that drops `samples` takes back the contents that it has already let through. */
  violations(filter: ViolationFilter): ViolationList {
    const closed = new Set(
      this.#rules.current?.rules
        .filter(({ spec }) => !spec.samples)
        .map(({ metadata }) => qualifiedName(metadata)),
    );
    const records = recentViolations(this.#store, filter, Date.now()).map((sample) =>
      sample.contents && closed.has(sample.contents.rule)
        ? { ...sample, contents: undefined }
        : sample,
    );
    return { ...this.#follower.currency(), records };
  }
}
