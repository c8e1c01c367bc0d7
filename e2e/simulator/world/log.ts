/** One partition at its leader. */
import { Entry, PartitionTruth } from '../oracle/truth.ts';
import { contentOf, place, withoutFirstRecord, type Batch, type Content } from './batch.ts';
import type { World } from './world.ts';

export const TOPIC = 'billing';
export const BROKERS = [0, 1, 2];

export class Log {
  readonly truth: PartitionTruth;
  readonly topicId: string;
  readonly partition: number;
  start = 0;
  leader: number;
  inSync = BROKERS;
  epoch = 0;
  online = true;
  batches: Batch[] = [];
  /** By offset, in the present line of leaders. */
  readonly entries: Entry[] = [];
  /** Long polls that wait for something to happen here. */
  readonly waiting = new Set<() => void>();
  readonly #world: World;
  #epochEnds: number[] = [];

  constructor(world: World, topicId: string, partition: number) {
    this.#world = world;
    this.topicId = topicId;
    this.partition = partition;
    this.leader = world.random.pick(BROKERS);
    this.truth = new PartitionTruth(topicId, partition);
    world.truth.partitions.push(this.truth);
  }

  get end(): number {
    return this.entries.length;
  }

  get name(): string {
    return `${this.topicId}/${this.partition}`;
  }

  append(content: Content, aborts: boolean): Batch {
    const batch = this.#store(content, aborts ? 'aborted' : 'record');
    if (content.form === 'transactional') this.#store(contentOf(0, 1, 'marker'), 'marker');
    this.wake();
    return batch;
  }

  /** A new leader takes over, whose log ends at `end`. */
  elect(end: number): void {
    const world = this.#world;
    world.trace?.(
      `${this.name} has a new leader, epoch ${this.epoch + 1}: end ${this.end} -> ${end}`,
    );
    for (const entry of this.entries.splice(end)) entry.truncatedAt = world.now;
    this.batches = this.batches.filter(({ baseOffset }) => baseOffset < end);
    this.#epochEnds = [...this.#epochEnds.map((each) => Math.min(each, end)), end];
    this.leader = world.random.pick(BROKERS.filter((broker) => broker !== this.leader));
    this.truth.elections.push({ at: world.now, offset: end, isClean: this.online });
    this.epoch++;
    this.online = true;
    this.wake();
  }

  /** As OffsetForLeaderEpoch answers. */
  endOfEpoch(epoch: number): number {
    return Math.max(this.#epochEnds[epoch] ?? this.end, this.start);
  }

  expireBelow(start: number): void {
    this.#world.trace?.(`${this.name} now starts at ${start}`);
    for (const entry of this.entries.slice(this.start, start)) entry.expiredAt = this.#world.now;
    this.start = start;
  }

  compact(batch: Batch): void {
    const { count } = batch.encoded;
    if (count < 2) return;
    const entry = batch.entries.at(-count)!;
    this.#world.trace?.(`${this.name} compacts ${entry.offset} away`);
    entry.compacted = true;
    batch.encoded = withoutFirstRecord(batch.encoded);
  }

  batchesFrom(offset: number, most: number): Batch[] {
    if (offset >= this.end) return [];
    const first = this.batches.findLastIndex(({ baseOffset }) => baseOffset <= offset);
    return this.batches.slice(first, first + most);
  }

  /** The lowest offset from `least` on at which a follower's log can end. */
  cutFrom(least: number): number {
    const from = Math.max(least, this.start);
    const isCut = ({ baseOffset, entries }: Batch): boolean =>
      baseOffset >= from && entries[0]!.kind !== 'marker';
    return this.batches.find(isCut)?.baseOffset ?? this.end;
  }

  wake(): void {
    for (const answer of this.waiting) answer();
  }

  #store(content: Content, kind: Entry['kind']): Batch {
    const baseOffset = this.end;
    for (let offset = baseOffset; offset < baseOffset + content.size; offset++) {
      const entry = new Entry(offset, kind, this.#world.now, content.form !== 'plain');
      this.entries.push(entry);
      (this.truth.entries[offset] ??= []).push(entry);
    }
    const entries = this.entries.slice(baseOffset);
    const encoded = place(content, baseOffset, this.epoch);
    const batch = { baseOffset, leaderEpoch: this.epoch, entries, content, encoded };
    this.batches.push(batch);
    this.#world.trace?.(`${this.name} stores [${baseOffset}, ${this.end}) ${kind}`);
    return batch;
  }
}
