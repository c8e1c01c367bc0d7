/**
 * The topic that holds the monitors' state. A monitored topic's totals and read offsets are one
 * document, so they always agree. It is cut into chunks, and written to two slots in turn: a crash
 * between chunks spoils one slot, and leaves the older state whole in the other.
 */
import { promisify } from 'node:util';
import { crc32, gunzip, gzip } from 'node:zlib';
import { z } from 'zod';
import type { TopicSpec } from '@kafka-gatekeeper/audit';
import type { TopicState } from '@kafka-gatekeeper/monitors';
import type { NewRecord, StoredRecord } from '@kafka-gatekeeper/wire';
import { topicStateV1 } from './monitor-state-v1.ts';
import { jsonOf } from './stored-json.ts';

export const MONITOR_STATE_VERSION = 1;
/** With its key and label, a chunk fits Kafka's default limit of 1 MB for a batch. */
const CHUNK_BYTES = 896_000;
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

/** The chunks of a slot as one, if they are all there and belong together. */
function joined(
  chunks: Map<number, Chunk>,
): (z.infer<typeof label> & { bytes: Buffer }) | undefined {
  const { data } = label.safeParse(chunks.get(0)?.label);
  if (!data || data.total > chunks.size) return undefined;
  const parts = Array.from({ length: data.total }, (_, index) => chunks.get(index)?.value);
  const bytes = Buffer.concat(parts.filter((part) => part !== undefined));
  return crc32(bytes) === data.crc32 ? { ...data, bytes } : undefined;
}

function parse(bytes: Buffer): Promise<TopicState | undefined> {
  return promisify(gunzip)(bytes)
    .then((text) => topicStateV1.parse(JSON.parse(text.toString())))
    .catch(() => undefined);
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
    // The value may be part of a buffer that is lent.
    chunks.set(Number(index), { value: Buffer.from(value), label: header && jsonOf(header) });
    topic.keys[Number(slot)] = Math.max(topic.keys[Number(slot)]!, Number(index) + 1);
  }

  topics(): string[] {
    const stored = [...this.#topics].filter(([, { slots }]) => slots.some(({ size }) => size > 0));
    return stored.map(([name]) => name);
  }

  /** The newest state of a topic that is whole. */
  async load(name: string): Promise<Loaded> {
    const topic = this.#topic(name);
    const versions = topic.slots.map((chunks) => versioned.safeParse(chunks.get(0)?.label).data);
    const newest = Math.max(...versions.map((each) => each?.version ?? 0));
    if (newest > MONITOR_STATE_VERSION) return { newerVersion: newest };

    const whole = SLOTS.flatMap((slot) => {
      const found = joined(topic.slots[slot]!);
      return found ? [{ ...found, slot }] : [];
    });
    whole.sort((a, b) => b.generation - a.generation);
    topic.generation = Math.max(topic.generation, whole[0]?.generation ?? 0);
    for (const { bytes, slot, topicId } of whole) {
      const state = await parse(bytes);
      if (!state) continue;
      topic.whole = slot;
      return { state, topicId };
    }
    const stored = topic.slots.some(({ size }) => size > 0);
    return stored ? { problem: 'its stored state is damaged or incomplete' } : {};
  }

  /** The records to write, each in a batch of its own. */
  async encode(state: TopicState, topicId: string): Promise<NewRecord[]> {
    const bytes = await promisify(gzip)(JSON.stringify(state), { level: 1 });
    const topic = this.#topic(state.topic);
    const slot = topic.whole === 0 ? 1 : 0;
    const total = Math.ceil(bytes.length / CHUNK_BYTES);
    const generation = ++topic.generation;
    const own = { version: MONITOR_STATE_VERSION, topicId, generation, total, crc32: crc32(bytes) };
    const chunks = Array.from({ length: total }, (_, index) => ({
      value: bytes.subarray(index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES),
      label: own,
    }));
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
