/** Replays one source topic: first its withheld records, then the dead letters that name it. */
import type { QuarantineEntry } from '@kafka-gatekeeper/stored';
import type { TopicValidator } from '@kafka-gatekeeper/rules';
import { hasCode, type KafkaClient, type PartitionRange } from '@kafka-gatekeeper/kafka';
import { ErrorCode } from '@kafka-gatekeeper/wire';
import type { Candidate } from './candidate.ts';
import type { ReplayJournal } from './journal.ts';
import type { Letter } from './letters.ts';
import type { Outbox } from './outbox.ts';
import { Resent } from './resent.ts';
import {
  lookUpInLog,
  withheldRecords,
  type WithheldInFetch,
  type OriginalState,
  type WithheldRecord,
} from './source-log.ts';
import {
  addProblem,
  cannotRead,
  countSkipped,
  needsRegistry,
  type ReplaySummary,
  type SkipReason,
} from './summary.ts';
import { asDelivered, reasonToLeave, type ReplaySelection } from './triage.ts';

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

export interface ReplayRun {
  readonly summary: ReplaySummary;
  readonly journal: ReplayJournal;
  readonly selection: ReplaySelection;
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
    if (entry === undefined) return [];
    const everywhere = entry.earlierRules.length > 0 || entry.topicId !== topicId;
    return ranges.map((range) => {
      const from = everywhere ? 0 : (entry.from[range.partition] ?? 0);
      return { ...range, begin: Math.min(Math.max(range.begin, from), range.end) };
    });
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
    const mayBeSent =
      letter.content !== undefined &&
      !this.#run.journal.has(letter.id) &&
      !this.outbox.competes(letter) &&
      typeof (await asDelivered(letter, this.source.validator)) !== 'string';
    if (mayBeSent) this.#resent.lookFor(letter);
  }

  async findResent(): Promise<void> {
    const { reader, ranges } = this.source;
    await this.#resent.search(reader, ranges).catch((error: unknown) => this.#cannotRead(error));
  }

  async takeLetter(letter: Letter): Promise<void> {
    const skip = await this.#decideLetter(letter);
    if (skip) countSkipped(this.#run.summary, skip);
  }

  async #take({ records, offsets, hasHoles }: WithheldInFetch): Promise<void> {
    const { summary } = this.#run;
    const { name, compacted } = this.source;
    for (const record of records) {
      const skip = await this.#decideWithheld(record);
      if (skip) countSkipped(summary, skip);
    }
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

  async #decideWithheld(record: WithheldRecord): Promise<SkipReason | undefined> {
    const { journal, selection } = this.#run;
    const { topicId } = this.source;
    this.#inLog.add(record.id);
    if (journal.has(record.id, topicId) || journal.has(record.unconfirmedId, topicId))
      return this.#replayedBefore(record);
    if (this.#released && !selection.includeDelivered) return 'delivered';
    return this.#offer(record);
  }

  async #decideLetter(letter: Letter): Promise<SkipReason | undefined> {
    const { journal, selection } = this.#run;
    if (this.#inLog.has(letter.id)) return 'copy';
    if (journal.has(letter.id)) return this.#replayedBefore(letter);
    const stored = await this.#lookUpOriginal(letter);
    const original = {
      stored,
      searched: this.#searched,
      released: this.#released,
    };
    return reasonToLeave(letter.source, original, selection) ?? this.#offer(letter);
  }

  #replayedBefore(candidate: Candidate): SkipReason {
    this.#run.journal.add(candidate, this.source.topicId);
    this.outbox.addReplayed(candidate);
    return 'duplicate';
  }

  async #offer(candidate: Candidate): Promise<SkipReason | undefined> {
    const { journal, selection, summary } = this.#run;
    const record = await asDelivered(candidate, this.source.validator);
    // What the gateway could not decode either may be a stray record, on a cluster with no registry.
    const wasDecoded = candidate.violations.every(({ reason }) => reason !== 'malformed');
    if (record === 'noRegistry' && wasDecoded) addProblem(summary, needsRegistry(this.source.name));
    if (typeof record === 'string') return record;
    if (this.source.otherRules) return 'otherRules';
    const mayRepeat = this.#mayRepeat(record);
    journal.add(record, this.source.topicId);
    if (!mayRepeat || selection.repeats === 'send') {
      this.outbox.add(record);
      return undefined;
    }

    if (selection.repeats === 'discard') this.outbox.discard(record);
    else
      addProblem(
        summary,
        "Possible repeats need a choice: --repeats discard if they are a producer's retries, or --repeats send.",
      );
    return 'repeat';
  }

  #mayRepeat(record: Candidate): boolean {
    const { content } = record;
    if (content === undefined || this.outbox.competes(record)) return false;
    return this.#run.journal.hasContent(content) || this.#resent.has(content);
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
