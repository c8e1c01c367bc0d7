/** Replays one source topic: first its withheld records, then the dead letters that name it. */
import { contentId, type QuarantineEntry, type ReplayEntry } from '@kafka-gatekeeper/stored';
import type { TopicValidator } from '@kafka-gatekeeper/rules';
import { hasCode, type KafkaClient, type PartitionRange } from '@kafka-gatekeeper/kafka';
import { ErrorCode } from '@kafka-gatekeeper/wire';
import type { Candidate } from './candidate.ts';
import { A_REPEAT, isGivenUp, type ReplayJournal } from './journal.ts';
import type { Letter } from './letters.ts';
import type { Outbox } from './outbox.ts';
import type { Repairer } from './repair.ts';
import { Resent } from './resent.ts';
import {
  lookUpInLog,
  markedPart,
  withheldRecords,
  type WithheldInFetch,
  type OriginalState,
  type WithheldRecord,
} from './source-log.ts';
import {
  addProblem,
  cannotRead,
  countSkipped,
  leave,
  needsRegistry,
  type ReplaySummary,
  type SkipReason,
} from './summary.ts';
import { asDelivered, judge, reasonToLeave, type ReplaySelection } from './triage.ts';

export interface SourceTopic {
  readonly name: string;
  readonly topicId: string;
  readonly ranges: readonly PartitionRange[];
  /** Whether the topic is compacted. Undefined if the broker will not describe its settings. */
  readonly compacted?: boolean;
  /** Says which of the topic's marked records are withheld. Undefined if none is. */
  readonly entry?: QuarantineEntry;
  readonly validator?: TopicValidator;
  /**
   * Whether the gateway enforces a rule on the topic that `--rules` lacks. If so, nothing is sent.
   */
  readonly otherRules: boolean;
  /** A client that presents the replay key, so that a gateway serves it the withheld records. */
  readonly reader: KafkaClient;
}

/** A selected letter, with what is known of it before the rules are asked. */
export interface FoundLetter {
  readonly letter: Candidate;
  readonly entry: ReplayEntry | undefined;
  /** Why it is not waiting to be replayed, though it has no fate. */
  readonly skip: SkipReason | undefined;
}

export interface ReplayRun {
  readonly summary: ReplaySummary;
  readonly journal: ReplayJournal;
  readonly selection: ReplaySelection;
  /** By default every letter is selected. */
  readonly selects?: (letter: Candidate) => Promise<boolean>;
  readonly repairer?: Repairer;
  /** If this is set, it gets each selected letter, and nothing is replayed. */
  readonly take?: (found: FoundLetter, from: TopicReplay) => Promise<void>;
  progress(): void;
}

export class TopicReplay {
  readonly source: SourceTopic;
  readonly outbox: Outbox;
  readonly #run: ReplayRun;
  /** The ids of the withheld records that were found in the source topic. */
  readonly #inLog = new Set<string>();
  readonly #resent = new Resent();
  #searched = false;
  #readable = true;

  constructor(run: ReplayRun, source: SourceTopic, outbox: Outbox) {
    this.#run = run;
    this.source = source;
    this.outbox = outbox;
  }

  /** The part of the log that can hold withheld records. */
  get rangesToSearch(): PartitionRange[] {
    const { entry, ranges, topicId } = this.source;
    return entry ? ranges.map((range) => markedPart(range, topicId, entry)) : [];
  }

  async takeWithheld(): Promise<void> {
    const { name, reader, topicId, entry } = this.source;
    const ranges = this.rangesToSearch;
    if (ranges.length === 0) return;
    // A release is ignored here, because consumers that passed a record while it was withheld have
    // still not seen it.
    const marks = { ...entry!, releasedAt: undefined };
    this.#searched = true;
    try {
      for (const range of ranges) {
        for await (const found of withheldRecords(reader, range, topicId, marks))
          await this.#take(found);
      }
      this.#run.summary.topics.push(name);
    } catch (error) {
      this.#cannotRead(error);
    }
  }

  /**
   * Notes a letter for `findResent` to look for, if its record was refused and could now be
   * replayed. The producer may have sent that record again by itself.
   */
  async preview(letter: Letter): Promise<void> {
    const { journal, selects } = this.#run;
    if (letter.content === undefined || journal.entryOf(letter.id) || this.outbox.competes(letter))
      return;
    if (selects && !(await selects(letter))) return;
    const repaired = await this.#repair(letter);
    if (typeof repaired === 'string') return;
    if (typeof (await asDelivered(repaired, this.source.validator)) === 'string') return;
    for (const content of this.#contentsOf(repaired)) this.#resent.lookFor({ ...letter, content });
  }

  async findResent(): Promise<void> {
    const { reader, ranges } = this.source;
    await this.#resent.search(reader, ranges).catch((error: unknown) => this.#cannotRead(error));
  }

  async takeLetter(letter: Letter): Promise<void> {
    const { journal, selection, summary } = this.#run;
    if (this.#inLog.has(letter.id)) return leave(summary, letter, 'copy');
    await this.#decide(letter, journal.entryOf(letter.id), async () => {
      const stored = await this.#lookUpOriginal(letter);
      const original = { stored, searched: this.#searched, released: this.#released };
      return reasonToLeave(letter.source, original, selection);
    });
  }

  async #take({ records, offsets, hasHoles }: WithheldInFetch): Promise<void> {
    const { summary } = this.#run;
    const { name, compacted } = this.source;
    for (const record of records) await this.#takeWithheld(record);
    if (hasHoles && compacted === false) {
      this.#searched = false;
      addProblem(
        summary,
        `Records of ${name} are missing from what replay was served, as a gateway leaves out what it ` +
          "withholds. Give --upstream the brokers' own address.",
      );
    }
    await this.outbox.flush();
    summary.read += records.length;
    summary.searched += offsets;
    this.#run.progress();
  }

  get #released(): boolean {
    return this.source.entry?.releasedAt !== undefined;
  }

  async #takeWithheld(record: WithheldRecord): Promise<void> {
    const { journal, selection } = this.#run;
    this.#inLog.add(record.id);
    const entry = journal.entryOfWithheld(record, this.source.topicId);
    const skip = this.#released && !selection.includeDelivered ? 'delivered' : undefined;
    await this.#decide(record, entry, () => Promise.resolve(skip));
  }

  async #decide(
    found: Candidate,
    entry: ReplayEntry | undefined,
    whyLeave: () => Promise<SkipReason | undefined>,
  ): Promise<void> {
    const { journal, summary, selects, take } = this.#run;
    // An earlier replay affects the selected letters, even if its own letter is not selected.
    if (entry && !isGivenUp(entry)) {
      journal.add({ ...entry, id: found.id, content: found.content });
      this.outbox.addReplayed(found);
    }
    const needsOwner = found.owner === undefined && (selects ?? take) !== undefined;
    const letter = needsOwner
      ? { ...found, ...(await judge(found, this.source.validator)) }
      : found;
    if (selects && !(await selects(letter))) return leave(summary, letter, 'unselected');
    const skip = entry ? undefined : await whyLeave();
    if (take) return take({ letter, entry, skip }, this);
    if (entry) return leave(summary, letter, isGivenUp(entry) ? 'discarded' : 'duplicate');
    if (skip) return leave(summary, letter, skip);
    await this.#offer(found);
  }

  /** Returns the cause if the letter cannot be repaired. */
  async #repair(letter: Candidate): Promise<Candidate | string> {
    return (await this.#run.repairer?.repair(letter, this.source)) ?? letter;
  }

  async #offer(letter: Candidate): Promise<void> {
    const { summary, repairer } = this.#run;
    const { name, validator, otherRules } = this.source;
    const repaired = await this.#repair(letter);
    if (typeof repaired === 'string') {
      addProblem(summary, 'Some letters could not be repaired. Each is listed with its cause.');
      return leave(summary, letter, 'unrepairable', repaired);
    }
    await repairer?.preview(letter, repaired);
    const record = await asDelivered(repaired, validator);
    if (record === 'invalid') {
      const { violations } = await judge(repaired, validator);
      const causes = violations.map(({ check, message }) => `${check}: ${message}`);
      return leave(summary, letter, record, causes.join('; '));
    }
    if (record === 'noRegistry') {
      // What the gateway could not decode either may be a stray record, on a cluster with no registry.
      const wasDecoded = letter.violations.every(({ reason }) => reason !== 'malformed');
      if (wasDecoded) addProblem(summary, needsRegistry(name));
      return leave(summary, letter, record);
    }
    if (otherRules) return leave(summary, letter, 'otherRules');
    this.#sendUnlessRepeat(record);
  }

  #sendUnlessRepeat(record: Candidate): void {
    const { journal, selection, summary } = this.#run;
    const { id, content, decision } = record;
    const mayRepeat = this.#mayRepeat(record);
    journal.add({ id, content, topicId: this.source.topicId, fate: decision?.fate ?? 'replayed' });
    if (!mayRepeat || selection.repeats === 'send') return this.outbox.add(record);

    if (selection.repeats === 'discard') {
      this.outbox.discard({ ...record, decision: { fate: 'discarded', reason: A_REPEAT } });
      return countSkipped(summary, 'repeat');
    }
    addProblem(
      summary,
      "Possible repeats need a choice: --repeats discard if they are a producer's retries, or --repeats send.",
    );
    leave(summary, record, 'repeat');
  }

  /** A producer may have sent a refused record again as it was, or with the same repair. */
  #contentsOf(record: Candidate): string[] {
    if (record.content === undefined) return [];
    if (record.decision?.fate !== 'repaired') return [record.content];
    return [record.content, contentId(this.source.name, { ...record, offset: -1 })];
  }

  #mayRepeat(record: Candidate): boolean {
    if (record.content === undefined || this.outbox.competes(record)) return false;
    if (this.#run.journal.hasContent(record.content)) return true;
    return this.#contentsOf(record).some((content) => this.#resent.has(content));
  }

  /**
   * Looks for a letter's original record in the source topic. If the answer could not change what
   * is done with the letter, the result is `gone` without a search.
   */
  async #lookUpOriginal({ source, key, value }: Letter): Promise<OriginalState> {
    const { fate, offset, partition, transactional } = source;
    const matters = fate === 'withheld' || (transactional && this.#run.selection.includeDelivered);
    if (offset === null || !matters || !this.#readable) return 'gone';
    try {
      return await lookUpInLog(this.source.reader, this.source.ranges[partition], {
        offset,
        key,
        value,
      });
    } catch (error) {
      this.#cannotRead(error);
      return 'gone';
    }
  }

  #cannotRead(error: unknown): void {
    if (!hasCode(error, ErrorCode.TOPIC_AUTHORIZATION_FAILED)) throw error;
    this.#readable = this.#searched = false;
    addProblem(this.#run.summary, cannotRead(this.source.name));
  }
}
