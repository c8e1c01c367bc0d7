/** Share groups acknowledge single records and commit no offsets, so the audit can only list them. */
import { setTimeout as delay } from 'node:timers/promises';
import type { Logger } from '@kafka-gatekeeper/service';
import {
  KafkaClient,
  listGroups,
  shareGroupTopics,
  type ConnectionOptions,
} from '@kafka-gatekeeper/kafka';
import { messageOf } from '@kafka-gatekeeper/wire';
import type { AuditView, UnauditedGroup } from '@kafka-gatekeeper/ledger/view';

const REFRESH_EVERY_MS = 10_000;

export class ShareGroups {
  readonly #kafka: KafkaClient;
  readonly #view: AuditView;
  readonly #log: Logger;
  /** The topics of each share group. */
  readonly #topics = new Map<string, string[]>();
  #stopped = false;

  constructor(connection: ConnectionOptions, view: AuditView, log: Logger) {
    this.#kafka = new KafkaClient(connection);
    this.#view = view;
    this.#log = log;
  }

  start(): void {
    void this.#run();
  }

  stop(): void {
    this.#stopped = true;
    this.#kafka.close();
  }

  onAuditedTopics(): UnauditedGroup[] {
    if (this.#topics.size === 0) return [];
    const existing = this.#view.partitions().filter(({ deleted }) => !deleted);
    const audited = new Set(existing.map(({ topic }) => topic));
    return [...this.#topics.keys()].sort().flatMap((group) => {
      const topics = this.#topics.get(group)!.filter((topic) => audited.has(topic));
      return topics.map((topic) => ({ topic, group, reason: 'share-group' }) as const);
    });
  }

  async #run(): Promise<void> {
    while (!this.#stopped) {
      try {
        if (this.#view.freshness().policies > 0) await this.#refresh();
      } catch (error) {
        // Debug level is enough, because the audit already warns about a broker that is down. The
        // last list of share groups stays in use.
        this.#log.debug({ cause: messageOf(error) }, 'cannot list the share groups');
      }
      await delay(REFRESH_EVERY_MS, undefined, { ref: false });
    }
  }

  async #refresh(): Promise<void> {
    const { brokers } = await this.#kafka.metadata([]);
    const listed = await Promise.all(brokers.map(({ nodeId }) => this.#refreshFrom(nodeId)));
    const names = new Set(listed.flat());
    for (const group of this.#topics.keys()) if (!names.has(group)) this.#topics.delete(group);
  }

  /**
   * Refreshes the topics of the share groups that one broker coordinates, and returns the groups.
   */
  async #refreshFrom(nodeId: number): Promise<string[]> {
    const listed = await listGroups(this.#kafka, nodeId);
    const names = listed.filter((it) => it.protocolType === 'share').map(({ group }) => group);
    for (const [group, topics] of await shareGroupTopics(this.#kafka, nodeId, names)) {
      this.#topics.set(group, topics);
    }
    return names;
  }
}
