/** A proxy of the release that writes version 1 reports, as one meets them during a rolling upgrade. */
import {
  digestRecords,
  HashedBatch,
  Recorder,
  ReportSequencer,
  type Fact,
} from '@kafka-gatekeeper/audit';
import type {
  ClientFacts,
  FetchAnswer,
  PartitionOffset,
  Tap,
  TapOptions,
  TappedConnection,
} from '../world/gateway.ts';
import { TOPIC, type Log } from '../world/log.ts';

type Who = { client: string; software: string | undefined };
type Position = Pick<Fact<'position'>, 'event' | 'group' | 'time'>;

export class Version1Tap implements Tap {
  readonly #options: TapOptions;
  readonly #sequencer: ReportSequencer;
  /** By topic id. */
  readonly #recorders = new Map<string, Recorder>();
  #positions: Fact[] = [];

  constructor(options: TapOptions) {
    this.#options = options;
    this.#sequencer = new ReportSequencer({
      host: options.name,
      incarnation: options.name,
      now: options.now,
    });
  }

  connect({ id: client, software }: ClientFacts): TappedConnection {
    const who = { client, software: software || undefined };
    const { grid, now } = this.#options;
    return {
      produced: ({ log, offset: begin, content }) => {
        const conditional = content.form === 'transactional' || undefined;
        const about = { topic: TOPIC, partition: log.partition, client, conditional };
        const batch = new HashedBatch(content.digests, begin);
        const stretch = { begin, end: begin + content.size, batch };
        this.#recorderOf(log).cover({ tier: 'producer', ...about }, stretch, grid);
      },
      fetch: () => (answers) => answers.forEach((answer) => this.#served(who, answer)),
      lookUp: (group) => (offsets) =>
        this.#note(who, { event: 'resume', group, time: now() }, offsets),
      commit: ({ group, member, transactional, offsets }) => {
        const plainEvent = member === undefined ? 'reset' : 'commit';
        const position = {
          event: transactional ? 'provisional' : plainEvent,
          group,
          time: now(),
        } as const;
        return (accepted) => this.#note(who, position, accepted ? offsets : []);
      },
      list() {},
      heartbeat() {},
      leave() {},
      close() {},
    };
  }

  mark(): string[] {
    return [];
  }

  flush(final: boolean): string[] {
    const facts: Fact[] = [];
    for (const [topic_id, recorder] of this.#recorders) {
      facts.push(...recorder.drain().observations.map((each) => ({ ...each, topic_id })));
    }
    const interval_ms = this.#options.intervalMs;
    facts.push(...this.#positions, { kind: 'flush', interval_ms, topics: [TOPIC], final });
    this.#positions = [];
    return facts.map((fact) => JSON.stringify(this.#sequencer.stamp(fact, 0)));
  }

  #served(who: Who, { log, offset, batches }: FetchAnswer): void {
    const stream = { tier: 'consumer', topic: TOPIC, partition: log.partition, ...who } as const;
    let begin = offset;
    for (const { isControl, payload, count, baseOffset, lastOffset } of batches) {
      const batch = isControl
        ? undefined
        : new HashedBatch(digestRecords(payload, count)!, baseOffset);
      this.#recorderOf(log).cover(
        stream,
        { begin, end: lastOffset + 1, batch },
        this.#options.grid,
      );
      begin = lastOffset + 1;
    }
  }

  #note(who: Who, position: Position, offsets: readonly PartitionOffset[]): void {
    for (const { log, offset } of offsets) {
      const place = { topic: TOPIC, topic_id: log.topicId, partition: log.partition };
      this.#positions.push({ kind: 'position', ...position, ...place, ...who, offsets: [offset] });
    }
  }

  #recorderOf({ topicId }: Log): Recorder {
    let recorder = this.#recorders.get(topicId);
    if (!recorder)
      this.#recorders.set(topicId, (recorder = new Recorder({ now: this.#options.now })));
    return recorder;
  }
}
