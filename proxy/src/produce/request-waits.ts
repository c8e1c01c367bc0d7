/**
 * Decides whether a Produce request must wait for another server before its batches can be checked.
 * It remembers each wait, so that the request never waits twice for the same thing.
 */
import type { RecordView, RuleSet, SlowStep, TopicValidator } from '@kafka-gatekeeper/rules';
import { messageOf, RecordCursor, WireError } from '@kafka-gatekeeper/wire';
import type { Quarantine } from '../quarantine/quarantine.ts';
import type { OpenBatch } from './open-batch.ts';

interface DecoderWait {
  /** The rules in force at the wait. After a reload, the decoder may need another wait. */
  readonly rules: RuleSet;
  readonly failure?: WireError;
}

function* recordViews({ batch, records }: OpenBatch): Generator<RecordView> {
  const cursor = new RecordCursor(batch, records);
  while (cursor.next()) yield cursor;
}

export class RequestWaits {
  // Most requests never wait, so both collections are created on first use.
  #topics: Set<string> | undefined;
  /**
   * The finished waits, by the batch's position in the request, which may name a partition twice.
   */
  #decoders: Map<number, DecoderWait> | undefined;

  /** The step that reads the topic's settings and readies it for marks, if that is still needed. */
  forTopic(quarantine: Quarantine, topic: string): SlowStep | undefined {
    if (this.#topics?.has(topic) || quarantine.isPrepared(topic)) return undefined;
    return async () => {
      this.#topics ??= new Set();
      // Several batches of the request can be for this topic.
      if (this.#topics.has(topic)) return;
      this.#topics.add(topic);
      await quarantine.prepare(topic);
    };
  }

  /** The decoder's slow step for a batch, such as fetching a schema, if one is still needed. */
  forDecoder(
    rules: RuleSet,
    validator: TopicValidator,
    position: number,
    open: OpenBatch,
  ): SlowStep | undefined {
    if (validator.prepare === undefined || this.#earlierWait(rules, position)) return undefined;
    const step = validator.prepare(recordViews(open), 'proxy');
    return step && (() => this.#runDecoderStep(rules, position, step));
  }

  /** The error of the decoder's slow step for a batch, if that step has run and failed. */
  decoderFailure(rules: RuleSet, position: number): WireError | undefined {
    return this.#earlierWait(rules, position)?.failure;
  }

  #earlierWait(rules: RuleSet, position: number): DecoderWait | undefined {
    const wait = this.#decoders?.get(position);
    return wait?.rules === rules ? wait : undefined;
  }

  async #runDecoderStep(rules: RuleSet, position: number, step: SlowStep): Promise<void> {
    let failure: WireError | undefined;
    try {
      await step();
    } catch (error) {
      failure = new WireError(`could not be decoded: ${messageOf(error)}`);
    }
    this.#decoders ??= new Map();
    this.#decoders.set(position, { rules, failure });
  }
}
