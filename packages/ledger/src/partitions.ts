/** A ledger's partitions. A deleted topic's name can be used again, so one name may have several. */
import { reportKey } from '@kafka-gatekeeper/audit';
import { newPartition } from './create.ts';
import type { Now } from './order.ts';
import { addOutage, addProxyOutage, type Gap } from './outages.ts';
import { isRequired } from './policy.ts';
import { hasOpenDoubt, hasOpenFinding } from './settle/findings.ts';
import type { Partition } from './state.ts';

/** A partition outlives its topic or policy by this long, in case either comes back. */
const GRACE_MS = 600_000;
const NO_TOPIC_ID = 'AAAAAAAAAAAAAAAAAAAAAA';

export class Partitions {
  gaps: Gap[];
  readonly #byName = new Map<string, Partition[]>();

  constructor(gaps: Gap[]) {
    this.gaps = gaps;
  }

  *all(): Generator<Partition> {
    for (const named of this.#byName.values()) yield* named;
  }

  named(topic: string, partition: number): readonly Partition[] {
    return this.#byName.get(reportKey(topic, partition)) ?? [];
  }

  current(topic: string, partition: number): Partition | undefined {
    return this.named(topic, partition).find(
      ({ state }) => state !== 'deleted' && state !== 'unconfirmed',
    );
  }

  add(added: Partition): void {
    const { topic, partition } = added;
    this.#byName.set(reportKey(topic, partition), this.named(topic, partition).concat([added]));
  }

  /** The one that a report is about. With no topic id, that is the current one. */
  about(place: { topic: string; partition: number; topic_id?: string }, now: Now): Partition {
    const { topic, partition, topic_id: id = NO_TOPIC_ID } = place;
    const named = this.named(topic, partition);
    let found =
      id === NO_TOPIC_ID
        ? (this.current(topic, partition) ?? named.findLast(({ state }) => state === 'unconfirmed'))
        : (named.find(({ topicId }) => topicId === id) ?? named.find(({ topicId }) => !topicId));
    if (!found) {
      found = newPartition(topic, partition, now);
      // A topic that takes the name of an audited one is new, and so are its groups.
      found.hasAllGroups = named.some(({ hasAllGroups }) => hasAllGroups);
      for (const gap of this.gaps) addOutage(found, gap);
      this.add(found);
    }
    found.topicId ||= place.topic_id ?? '';
    if (found.state === 'unconfirmed') found.seen = now.clock;
    return found;
  }

  /** Whether a report with no topic id may as well be about the deleted topic of the same name. */
  isNewName({ topic, partition }: Partition, now: Now): boolean {
    const wasReplaced = ({ state, at, groups }: Partition): boolean =>
      state === 'deleted' && at >= now.horizon && groups.some(({ application }) => application);
    return this.named(topic, partition).some(wasReplaced);
  }

  addGap(gap: Gap): void {
    this.gaps.push(gap);
    for (const partition of this.all()) addProxyOutage(partition, gap);
  }

  forget(now: Now): void {
    this.gaps = this.gaps.filter(({ at }) => at >= now.horizon);
    const isKept = (partition: Partition): boolean => {
      const { state, groups, seen } = partition;
      if (state === 'online' || state === 'offline' || now.clock - seen <= GRACE_MS) return true;
      const required = groups.filter(({ name }) => isRequired(partition, name));
      return state === 'deleted' && (hasOpenFinding(partition) || required.some(hasOpenDoubt));
    };
    for (const [key, named] of this.#byName) {
      if (named.every(isKept)) continue;
      if (named.some(isKept)) this.#byName.set(key, named.filter(isKept));
      else this.#byName.delete(key);
    }
  }
}
