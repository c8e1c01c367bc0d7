/** Gives each note of a flush its topic's name and id, and groups the notes by partition. */
import type { Client } from '@kafka-gatekeeper/audit';
import type { Note, StreamNote } from './notes.ts';
import type { TopicInUse, TopicLookup, Topics } from './topics.ts';

export interface PartitionNotes {
  readonly topic: string;
  readonly topicId: string | undefined;
  readonly partition: number;
  /** The value of `WatchedTopics.revision` from which this partition's topic has been audited. */
  readonly since: number;
  lost: boolean;
  readonly notes: Note[];
}

export class TopicResolver {
  readonly partitions: PartitionNotes[] = [];
  readonly #dropped: Set<Client>;
  readonly #topics: Topics;
  /** The ids that each name has had since the last flush. Undefined stands for an unknown id. */
  readonly #idsByName = new Map<string, { ids: (string | undefined)[]; isSure: boolean }>();
  readonly #existed = new Set<string>();
  readonly #byTopic = new Map<string, Map<string | undefined, Map<number, PartitionNotes>>>();

  constructor(
    topics: Topics,
    inUse: readonly TopicInUse[],
    lookUp: (name: string) => TopicLookup,
    dropped: Set<Client>,
  ) {
    this.#topics = topics;
    this.#dropped = dropped;
    for (const { key, firstLookup, existed } of inUse) {
      if (existed) this.#existed.add(key);
      if (!firstLookup) continue;
      const latest = lookUp(key);
      const ids = [...new Set([firstLookup.id, latest.id])].filter((id) => id !== undefined);
      if (ids.length > 0) this.#idsByName.set(key, { ids, isSure: ids.length === 1 });
      // The cluster gave no id, as when the proxy lacks the right to describe the topic. The
      // auditor applies a report with no id to the topic that has the name now.
      else if (!latest.absent) this.#idsByName.set(key, { ids: [undefined], isSure: true });
      else this.#idsByName.set(key, { ids: existed ? [undefined] : [], isSure: false });
    }
  }

  place(note: Note): void {
    const name = this.#topics.nameOf(note.topic);
    if (name === undefined) return this.#leaveOutNameless(note);
    if (!this.#topics.watched.of(name)) return;
    if (note.topic.id !== undefined) return this.#add(note, name, note.topic.id);

    // A stream with no new fetch or record still belongs to the topic of its last report.
    const earlierId = note.kind === 'stream' ? note.stream.topicId : undefined;
    if (note.kind === 'stream' && !note.moved && earlierId) return this.#add(note, name, earlierId);
    const { ids, isSure } = this.#idsByName.get(name)!;
    const [id = earlierId] = ids;
    if (isSure && id === (earlierId ?? id)) return this.#add(note, name, id);
    if (ids.length > 0) this.#placeInDoubt(note, name, ids);
    if (note.kind === 'stream') this.#leaveOut(note);
  }

  /**
   * Handles a note whose topic was deleted or recreated, so that its topic id is uncertain. `ids`
   * lists the possible ids, oldest first.
   */
  #placeInDoubt(note: Note, name: string, ids: readonly (string | undefined)[]): void {
    // Produced records are left out. The auditor finds them in the log, as if they had bypassed the
    // proxy.
    if (note.kind === 'produced') return;
    this.#partitionOf(name, ids.at(-1), note.partition).lost = true;
    const [olderId] = ids;
    if (note.kind === 'stream' && ids.length > 1 && note.stream.topicId === olderId) {
      // The hashes and epochs may be the new topic's, and would look like corruption or truncation.
      const bare = { ...note, runs: undefined, leaderEpoch: undefined, earlierEpochs: undefined };
      this.#add(bare, name, olderId);
    } else if (note.kind !== 'stream' || note.end > note.begin) {
      this.#partitionOf(name, olderId, note.partition).lost = true;
    }
  }

  #add(note: Note, name: string, topicId: string | undefined): void {
    if (note.kind === 'stream') note.stream.topicId = topicId;
    this.#partitionOf(name, topicId, note.partition).notes.push(note);
  }

  #leaveOutNameless(note: Note): void {
    if (note.kind === 'stream') this.#leaveOut(note);
    // Any client can ask for an id that no topic has, and nothing is lost by leaving that out.
    if (!this.#existed.has(note.topic.key)) return;
    this.#topics.markNameless(note.topic.key);
    this.#dropped.add(note.source.client);
  }

  #leaveOut({ stream, begin, end }: StreamNote): void {
    if (begin === end && stream.topicId === undefined) stream.reportAgain();
    else stream.discard();
  }

  #partitionOf(topic: string, topicId: string | undefined, partition: number): PartitionNotes {
    let byId = this.#byTopic.get(topic);
    if (!byId) this.#byTopic.set(topic, (byId = new Map()));
    let byPartition = byId.get(topicId);
    if (!byPartition) byId.set(topicId, (byPartition = new Map()));
    let placed = byPartition.get(partition);
    if (!placed) {
      const { since } = this.#topics.watched.of(topic)!;
      placed = { topic, topicId, partition, since, lost: false, notes: [] };
      byPartition.set(partition, placed);
      this.partitions.push(placed);
    }
    return placed;
  }
}
