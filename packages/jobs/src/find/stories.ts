/** Tells the story of each match, and follows a replayed record to its copy. */
import type { RecordView } from '@kafka-gatekeeper/serde';
import {
  decodeDeadLetter,
  markCounts,
  type DeadLetterHeader,
  type ReplayEntry,
} from '@kafka-gatekeeper/stored';
import { lookUpInLog } from '../replay/source-log.ts';
import { entryOfCopy, idsOf, judgeToday, marksOn } from './facts.ts';
import { readPartition, type LogRecord } from './partition-reader.ts';
import type { OnFound, TopicAudit, TraceRequest } from './request.ts';
import type { RecordState, RecordStory } from './schemas.ts';
import type { Search } from './search.ts';
import { contentsOf } from './show.ts';
import { stateOf, type OpenTopic } from './topic.ts';
import { verdictsOn, whoWasReached, type Subject } from './verdicts.ts';

interface Context {
  readonly request: TraceRequest;
  readonly topic: OpenTopic;
  readonly search: Search;
  readonly audit: TopicAudit;
  /** Undefined if the journal may not be read. */
  readonly fates: ReadonlyMap<string, ReplayEntry> | undefined;
  readonly onFound: OnFound<RecordStory>;
}

interface Told {
  readonly story: RecordStory;
  /** The journal's entry for this record. */
  readonly own: ReplayEntry | undefined;
  /** The journal's entry for the record of which this one is the copy. */
  readonly copied?: ReplayEntry;
}

export function letterIn({ view, aborted }: LogRecord): ReturnType<typeof decodeDeadLetter> {
  if (aborted) return undefined;
  return decodeDeadLetter({ ...contentsOf(view), headers: [...view.headers()] });
}

export class Stories {
  readonly #context: Context;
  /** The stories that a later match can still change. */
  readonly #held: Told[] = [];
  readonly #letterIds = new Set<string>();
  readonly #storedIds = new Set<string>();

  constructor(context: Context) {
    this.#context = context;
  }

  async addStored(record: LogRecord): Promise<void> {
    const story = await this.#tell(this.#subjectOf(record), record.view);
    story.marks = marksOn(record);
    const ids = idsOf(record);
    for (const id of ids) this.#storedIds.add(id);
    const own = ids.map((id) => this.#entryOf(id)).find(Boolean);
    await this.#add({ story, own, copied: entryOfCopy(record, this.#context.fates) });
  }

  /** A letter gets a story only if the log does not hold its record, and only once. */
  async addLetter(record: LogRecord, view: RecordView): Promise<void> {
    const { header } = letterIn(record)!;
    const { id, partition, offset, owner, violations, omitted } = header;
    if (this.#letterIds.has(id)) return;
    this.#letterIds.add(id);
    const { kafka, logs } = this.#context.topic;
    const log = logs.find((each) => each.partition === partition);
    if (
      offset !== null &&
      (await lookUpInLog(kafka, log, { offset, ...contentsOf(view) })) !== 'gone'
    )
      return;

    // A letter does not name its topic's id, so its offset may be one of a deleted topic.
    const subject = {
      partition,
      offset: null,
      state: this.#stateOfLetter(header),
      isMarked: false,
    };
    const story = await this.#tell(subject, view);
    story.offset = offset;
    story.marks = { owner, violations, omitted };
    story.letter = { id, topic: record.topic, partition: record.partition, offset: record.offset };
    await this.#add({ story, own: this.#context.fates?.get(id) });
  }

  /** Hands on the stories that were held. Returns how many of them were repeats, and left out. */
  async finish(): Promise<number> {
    const fresh = this.#held.filter(
      ({ story }) => story.state !== 'unconfirmed' || !this.#storedIds.has(story.letter!.id),
    );
    for (const told of fresh) await this.#handOn(told);
    return this.#held.length - fresh.length;
  }

  /**
   * The first release's journal has no places, so only another match can supply them. And an
   * unconfirmed letter has no offset to look at, so only a match can show that its record was stored.
   */
  async #add(told: Told): Promise<void> {
    const { story, own, copied } = told;
    const lacksCopy = own !== undefined && own.fate !== 'discarded' && !own.copy;
    const lacksOriginal = copied !== undefined && !copied.original;
    if (lacksCopy || lacksOriginal || story.state === 'unconfirmed') this.#held.push(told);
    else await this.#handOn(told);
  }

  async #handOn({ story, own, copied }: Told): Promise<void> {
    if (copied) {
      const original = copied.original ?? this.#held.find((it) => it.own === copied)?.story;
      const repaired = copied.fate === 'repaired';
      story.original = { repaired, partition: original?.partition, offset: original?.offset };
    }
    if (own) {
      story.fate = { kind: own.fate, time: own.time, by: own.by, reason: own.reason };
      const place = own.copy ?? this.#held.find((it) => it.copied === own)?.story;
      if (place && this.#isOfThisTopic(own))
        story.copy = await this.#copyAt(place.partition!, place.offset!);
    }
    const { fates, onFound } = this.#context;
    await onFound({ ...story, reached: whoWasReached(story, fates !== undefined) });
  }

  async #tell(subject: Subject, view: RecordView): Promise<RecordStory> {
    const { request, search, audit } = this.#context;
    const { partition, offset, state } = subject;
    const shown = search.take(view);
    const today = await judgeToday(request, view);
    return {
      partition,
      offset,
      reached: {},
      ...verdictsOn(subject, audit),
      state,
      today,
      ...shown,
    };
  }

  #subjectOf(record: LogRecord): Subject {
    const { partition, offset, markedBy } = record;
    const state = stateOf(record, this.#context.topic);
    return { partition, offset, state, isMarked: markedBy !== undefined };
  }

  #stateOfLetter({ fate, partition, offset }: DeadLetterHeader): RecordState {
    if (fate === 'refused') return 'refused';
    if (offset === null) return 'unconfirmed';
    if (fate === 'delivered') return 'stored';
    const { entry } = this.#context.topic;
    if (entry === 'unreadable') return 'marked';
    if (entry?.releasedAt === undefined) return 'withheld';
    return markCounts(entry, { partition, offset, rules: () => [] }) ? 'withheld' : 'released';
  }

  /** A topic that was made again can hold a new record with the id of an old one. */
  #entryOf(id: string): ReplayEntry | undefined {
    const entry = this.#context.fates?.get(id);
    return entry && this.#isOfThisTopic(entry) ? entry : undefined;
  }

  #isOfThisTopic({ topicId }: ReplayEntry): boolean {
    return topicId === undefined || topicId === this.#context.topic.topicId;
  }

  /**
   * The copy is read, because a gateway with other rules may have withheld it in its turn, and
   * because a repair may have given it to an owner whose records the caller may not see.
   */
  async #copyAt(partition: number, offset: number): Promise<RecordStory['copy']> {
    const { request, topic, audit } = this.#context;
    const range = { topic: request.topic, partition, begin: offset, end: offset + 1 };
    const options = { newestFirst: false, maxBytes: 1 };
    const [copy] = (await Array.fromAsync(readPartition(topic.kafka, range, options))).flat();
    if (copy) await request.prepare?.([copy.view]);
    if (copy && request.maySee?.(copy.view) === false) return undefined;
    const deleted: Subject = { partition, offset, state: 'stored', isMarked: true };
    return { partition, offset, ...verdictsOn(copy ? this.#subjectOf(copy) : deleted, audit) };
  }
}
