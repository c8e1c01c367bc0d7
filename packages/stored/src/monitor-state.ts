/**
 * The topic that holds the monitors' state. A monitored topic's totals and read offsets are one
 * document, so they always agree. It is cut into chunks, and written to two slots in turn: a crash
 * between chunks spoils one slot, and leaves the older state whole in the other.
 */
import { crc32 } from 'node:zlib';
import { z } from 'zod';
import type { TopicSpec } from '@kafka-gatekeeper/audit';
import type { TopicState } from '@kafka-gatekeeper/monitors';
import type { NewRecord, StoredRecord } from '@kafka-gatekeeper/wire';
import {
  readDocument,
  writeDocument,
  type Document,
  type ReadOptions,
} from './monitor-document.ts';
import { jsonOf } from './stored-json.ts';

export const MONITOR_STATE_VERSION = 1;
const LABEL_HEADER = 'chunk';
const SLOTS = [0, 1];

export function monitorStateTopic(prefix: string): TopicSpec {
  return {
    name: `${prefix}.monitors`,
    // Auditors share out the monitored topics by these partitions. Every record is in the first.
    partitions: 8,
    // Only closed segments are compacted, and an auditor reads the whole topic at its start.
    config: {
      'cleanup.policy': 'compact',
      'segment.bytes': String(32 << 20),
      'segment.ms': '600000',
      'min.cleanable.dirty.ratio': '0.1',
    },
  };
}

const versioned = z.object({ version: z.int().min(1) });

const label = z.object({
  version: z.literal(MONITOR_STATE_VERSION),
  topicId: z.string(),
  /** Rises with each state of the topic. */
  generation: z.int().min(1),
  total: z.int().min(1),
  headAt: z.int().min(0),
  /** Of all the chunks together. */
  crc32: z.int(),
});

interface Chunk {
  readonly value: Buffer;
  readonly label: unknown;
}

interface Topic {
  /** The chunks of each slot, by their index. */
  readonly slots: Map<number, Chunk>[];
  /** The slot of the newest state that is known to be whole. It is never written over. */
  whole?: number;
  generation: number;
  /** What `encode` last returned, until it is `written`. */
  unconfirmed?: { slot: number; chunks: Chunk[] };
  /** How many keys of each slot may have a value in Kafka. */
  readonly keys: number[];
}

export interface Loaded {
  readonly state?: TopicState;
  readonly topicId?: string;
  /** Why there is no state, although something was stored. */
  readonly problem?: string;
  /** A newer release has written this topic's state, and it must not be written over. */
  readonly newerVersion?: number;
}

function keyOf(topic: string, slot: number, index: number): Buffer {
  return Buffer.from(`state/${topic}/${slot}/${index}`);
}

function tombstones(topic: string, slot: number, from: number, to: number): NewRecord[] {
  const length = Math.max(0, to - from);
  return Array.from({ length }, (_, at) => ({ key: keyOf(topic, slot, from + at), value: null }));
}

function checksum(chunks: readonly Buffer[]): number {
  return chunks.reduce((sum, chunk) => crc32(chunk, sum), 0);
}

/** The document in a slot, if its chunks are all there and belong together. */
function documentIn(slot: Map<number, Chunk>): (z.infer<typeof label> & Document) | undefined {
  const { data } = label.safeParse(slot.get(0)?.label);
  if (!data || data.total > slot.size) return undefined;
  const values = Array.from({ length: data.total }, (_, index) => slot.get(index)?.value);
  const chunks = values.filter((value) => value !== undefined);
  return checksum(chunks) === data.crc32 ? { ...data, chunks } : undefined;
}

/** The stored states of all monitored topics. `load` a topic before you `encode` it. */
export class MonitorStates {
  readonly #topics = new Map<string, Topic>();

  /** Takes the records of the state topic, in order. */
  add({ key, value, headers }: Pick<StoredRecord, 'key' | 'value' | 'headers'>): void {
    const [, name, slot, index] = /^state\/([^/]+)\/([01])\/(\d{1,4})$/.exec(String(key)) ?? [];
    if (name === undefined) return;
    const topic = this.#topic(name);
    const chunks = topic.slots[Number(slot)]!;
    if (value === null) {
      chunks.delete(Number(index));
      return;
    }
    const header = headers.find((each) => each.key === LABEL_HEADER);
    // Our own chunks come back, and are not held twice. Any other may be in a buffer that is lent.
    const held = [chunks.get(Number(index)), topic.unconfirmed?.chunks[Number(index)]];
    const kept = held.find((each) => each?.value.equals(value))?.value ?? Buffer.from(value);
    chunks.set(Number(index), { value: kept, label: header && jsonOf(header) });
    topic.keys[Number(slot)] = Math.max(topic.keys[Number(slot)]!, Number(index) + 1);
  }

  topics(): string[] {
    const stored = [...this.#topics].filter(([, { slots }]) => slots.some(({ size }) => size > 0));
    return stored.map(([name]) => name);
  }

  /** The newest state of a topic that is whole. */
  load(name: string, options: ReadOptions = {}): Loaded {
    const topic = this.#topic(name);
    const versions = topic.slots.map((chunks) => versioned.safeParse(chunks.get(0)?.label).data);
    const newest = Math.max(...versions.map((each) => each?.version ?? 0));
    if (newest > MONITOR_STATE_VERSION) return { newerVersion: newest };

    const whole = SLOTS.flatMap((slot) => {
      const found = documentIn(topic.slots[slot]!);
      return found ? [{ ...found, slot }] : [];
    });
    whole.sort((a, b) => b.generation - a.generation);
    topic.generation = Math.max(topic.generation, whole[0]?.generation ?? 0);
    for (const { slot, topicId, ...document } of whole) {
      const state = readDocument(document, options);
      if (!state) continue;
      topic.whole = slot;
      return { state, topicId };
    }
    const stored = topic.slots.some(({ size }) => size > 0);
    return stored ? { problem: 'its stored state is damaged or incomplete' } : {};
  }

  /** The records to write, each in a batch of its own. The state must not change meanwhile. */
  async encode(state: TopicState, topicId: string): Promise<NewRecord[]> {
    const topic = this.#topic(state.topic);
    const slot = topic.whole === 0 ? 1 : 0;
    // What the new state replaces is let go first, so that no more than two are ever held.
    topic.slots[slot]!.clear();
    topic.unconfirmed = undefined;
    const { chunks: values, headAt } = await writeDocument(state);
    const total = values.length;
    const generation = ++topic.generation;
    const own = {
      version: MONITOR_STATE_VERSION,
      topicId,
      generation,
      total,
      headAt,
      crc32: checksum(values),
    };
    const chunks = values.map((value) => ({ value, label: own }));
    topic.unconfirmed = { slot, chunks };
    topic.keys[slot] = Math.max(topic.keys[slot]!, total);
    const headers = [{ key: LABEL_HEADER, value: Buffer.from(JSON.stringify(own)) }];
    return [
      ...chunks.map(({ value }, index) => ({
        key: keyOf(state.topic, slot, index),
        value,
        headers,
      })),
      ...tombstones(state.topic, slot, total, topic.keys[slot]),
    ];
  }

  /** Says that Kafka has acknowledged every record of the last `encode`. */
  written(name: string): void {
    const topic = this.#topic(name);
    if (!topic.unconfirmed) return;
    const { slot, chunks } = topic.unconfirmed;
    topic.slots[slot] = new Map(chunks.entries());
    topic.keys[slot] = chunks.length;
    topic.whole = slot;
    topic.unconfirmed = undefined;
  }

  /** The records that delete a topic's state. */
  remove(name: string): NewRecord[] {
    const { keys } = this.#topic(name);
    this.#topics.delete(name);
    return SLOTS.flatMap((slot) => tombstones(name, slot, 0, keys[slot]!));
  }

  #topic(name: string): Topic {
    const known = this.#topics.get(name);
    const topic = known ?? { slots: [new Map(), new Map()], generation: 0, keys: [0, 0] };
    this.#topics.set(name, topic);
    return topic;
  }
}
