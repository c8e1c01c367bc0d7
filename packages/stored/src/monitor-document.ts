/**
 * The bytes of one topic's monitor state. It may be as large as the monitors' whole budget, so it is
 * never one string or one buffer. Blocks of a few series come first, and then a head that has all
 * the rest and says where the blocks are. Each is gzipped JSON.
 */
import { promisify } from 'node:util';
import { gunzipSync, gzip } from 'node:zlib';
import type { z } from 'zod';
import type { Series, TopicState } from '@kafka-gatekeeper/monitors';
import { headV1, type Block } from './monitor-state-v1.ts';

/** With its key and label, a chunk fits Kafka's default limit of 1 MB for a batch. */
const CHUNK_BYTES = 896_000;
/** A block ends with the series that takes its text past this length. */
const BLOCK_LENGTH = 65_536;

export interface Document {
  readonly chunks: readonly Buffer[];
  /** The byte at which the head begins. */
  readonly headAt: number;
}

export interface ReadOptions {
  /** The owners whose series are wanted. By default, all are. */
  readonly owners?: readonly (string | null)[];
  /** Called for each series that is left out because it cannot be read. */
  readonly onDamage?: () => void;
}

class ChunkWriter {
  length = 0;
  readonly #chunks: Buffer[] = [];
  #rest: Buffer[] = [];

  async add(json: string): Promise<void> {
    const bytes = await promisify(gzip)(json, { level: 1 });
    this.#rest.push(bytes);
    this.length += bytes.length;
    while (this.length >= (this.#chunks.length + 1) * CHUNK_BYTES) {
      const over = this.length - (this.#chunks.length + 1) * CHUNK_BYTES;
      this.#chunks.push(Buffer.concat(this.#rest, CHUNK_BYTES));
      this.#rest = over > 0 ? [bytes.subarray(-over)] : [];
    }
  }

  finish(): Buffer[] {
    return this.#rest.length > 0 ? [...this.#chunks, Buffer.concat(this.#rest)] : this.#chunks;
  }
}

function* inBlocks(all: Iterable<Series>): Generator<{ json: string; owners: Block['owners'] }> {
  let text = '';
  let owners: Block['owners'] = [];
  for (const series of all) {
    text += (owners.length > 0 ? ',' : '') + JSON.stringify(series);
    owners.push(series.owner);
    if (text.length < BLOCK_LENGTH) continue;
    yield { json: `[${text}]`, owners };
    text = '';
    owners = [];
  }
  if (owners.length > 0) yield { json: `[${text}]`, owners };
}

/** The state must not change until this resolves. */
export async function writeDocument(state: TopicState): Promise<Document> {
  const writer = new ChunkWriter();
  const rules = [];
  for (const rule of state.rules) {
    const monitors = [];
    for (const monitor of rule.monitors) {
      const blocks: Block[] = [];
      for (const { json, owners } of inBlocks(monitor.state.series)) {
        const begin = writer.length;
        await writer.add(json);
        blocks.push({ begin, end: writer.length, owners });
      }
      monitors.push({ ...monitor, state: { ...monitor.state, series: blocks } });
    }
    rules.push({ ...rule, monitors });
  }
  const headAt = writer.length;
  await writer.add(JSON.stringify({ ...state, rules }));
  return { chunks: writer.finish(), headAt };
}

/** Undefined if the bytes are not gzipped JSON. */
function jsonAt(chunks: readonly Buffer[], begin: number, end: number): unknown {
  const parts: Buffer[] = [];
  let at = 0;
  for (const chunk of chunks) {
    if (at < end && at + chunk.length > begin)
      parts.push(chunk.subarray(Math.max(0, begin - at), end - at));
    at += chunk.length;
  }
  try {
    return JSON.parse(gunzipSync(Buffer.concat(parts)).toString());
  } catch {
    return undefined;
  }
}

/** Reads only the head. A block is opened when the iteration of its monitor's series comes to it. */
export function readDocument(
  { chunks, headAt }: Document,
  { owners: wanted, onDamage }: ReadOptions,
): TopicState | undefined {
  const isWanted = (owner: string | null): boolean => wanted?.includes(owner) ?? true;
  const read = <S>(blocks: Block[], schema: z.ZodType<S>): Iterable<S> => ({
    *[Symbol.iterator]() {
      for (const { begin, end, owners } of blocks) {
        if (!owners.some(isWanted)) continue;
        const list = jsonAt(chunks, begin, end);
        for (const [at, owner] of owners.entries()) {
          if (!isWanted(owner)) continue;
          const { data } = schema.safeParse(Array.isArray(list) && list[at]);
          if (data) yield data;
          else onDamage?.();
        }
      }
    },
  });
  return headV1(read).safeParse(jsonAt(chunks, headAt, Infinity)).data;
}
