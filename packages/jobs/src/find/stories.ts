/** Collects the story of each match, and follows a replayed record to its copy. */
import type { RecordView } from '@kafka-gatekeeper/serde';
import {
  decodeDeadLetter,
  type DeadLetterHeader,
  type ReplayEntry,
} from '@kafka-gatekeeper/stored';
import { lookUpInLog } from '../replay/source-log.ts';
import { entryOfCopy, idsOf, judgeToday, marksOn } from './facts.ts';
import { readPartition, type LogRecord } from './partition-reader.ts';
import type { TopicAudit, TraceRequest } from './request.ts';
import type { RecordState, RecordStory } from './schemas.ts';
import type { Search } from './search.ts';
import { contentsOf } from './show.ts';
import { stateOf, type OpenTopic } from './topic.ts';
import { verdictsOn, type Subject } from './verdicts.ts';

interface Context {
  readonly request: TraceRequest;
  readonly topic: OpenTopic;
  readonly search: Search;
  readonly audit: TopicAudit;
  readonly fates: ReadonlyMap<string, ReplayEntry>;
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
  readonly #told: Told[] = [];
  readonly #letters = new Map<string, RecordStory | undefined>();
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
    this.#told.push({ story, own, copied: entryOfCopy(record, this.#context.fates) });
  }

  /** A letter gets a story only if the log does not hold its record, and only once. */
  async addLetter(record: LogRecord, view: RecordView): Promise<void> {
    const { header } = letterIn(record)!;
    const { id, partition, offset, owner, violations, omitted } = header;
    if (this.#letters.has(id)) return;
    this.#letters.set(id, undefined);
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
    story.letter = { topic: record.topic, partition: record.partition, offset: record.offset };
    this.#letters.set(id, story);
    this.#told.push({ story, own: this.#context.fates.get(id) });
  }

  /** The stories, oldest first. The first release's journal has no places, so the matches supply them. */
  async finish(): Promise<RecordStory[]> {
    for (const { story, own, copied } of this.#told) {
      if (copied) {
        const original = copied.original ?? this.#told.find((it) => it.own === copied)?.story;
        const repaired = copied.fate === 'repaired';
        story.original = { repaired, partition: original?.partition, offset: original?.offset };
      }
      if (own === undefined) continue;
      story.fate = { kind: own.fate, time: own.time, by: own.by, reason: own.reason };
      const place = own.copy ?? this.#told.find((it) => it.copied === own)?.story;
      if (place && this.#isOfThisTopic(own))
        story.copy = await this.#copyAt(place.partition!, place.offset!);
    }
    // An unconfirmed letter has no offset to look at, so only now is it known if its record was stored.
    const repeats = new Set(this.#storedIds.values().map((id) => this.#letters.get(id)));
    const stories = this.#told.map(({ story }) => story).filter((story) => !repeats.has(story));
    const rank = ({ offset }: RecordStory): number => offset ?? -1;
    return stories.sort((a, b) => a.timestamp - b.timestamp || rank(a) - rank(b));
  }

  async #tell(subject: Subject, view: RecordView): Promise<RecordStory> {
    const { request, search, audit } = this.#context;
    const { partition, offset, state } = subject;
    const shown = search.take(view);
    const today = await judgeToday(request, view);
    return { partition, offset, ...verdictsOn(subject, audit), state, today, ...shown };
  }

  #subjectOf(record: LogRecord): Subject {
    const { partition, offset, markedBy } = record;
    const state = stateOf(record, this.#context.topic);
    return { partition, offset, state, isMarked: markedBy !== undefined };
  }

  #stateOfLetter({ fate, offset }: DeadLetterHeader): RecordState {
    if (fate === 'refused') return 'refused';
    if (offset === null) return 'unconfirmed';
    if (fate === 'delivered') return 'stored';
    const { entry } = this.#context.topic;
    if (entry === 'unreadable') return 'marked';
    return entry?.releasedAt === undefined ? 'withheld' : 'released';
  }

  /** A topic that was made again can hold a new record with the id of an old one. */
  #entryOf(id: string): ReplayEntry | undefined {
    const entry = this.#context.fates.get(id);
    return entry && this.#isOfThisTopic(entry) ? entry : undefined;
  }

  #isOfThisTopic({ topicId }: ReplayEntry): boolean {
    return topicId === undefined || topicId === this.#context.topic.topicId;
  }

  /** The copy is read, because a gateway with other rules may have withheld it in its turn. */
  async #copyAt(partition: number, offset: number): Promise<RecordStory['copy']> {
    const { request, topic, audit } = this.#context;
    const range = { topic: request.topic, partition, begin: offset, end: offset + 1 };
    let subject: Subject = { partition, offset, state: 'stored', isMarked: true };
    for await (const [copy] of readPartition(topic.kafka, range, {
      newestFirst: false,
      maxBytes: 1,
    }))
      subject = this.#subjectOf(copy!);
    return { partition, offset, ...verdictsOn(subject, audit) };
  }
}
