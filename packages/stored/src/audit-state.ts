/** The topic that holds the ledgers' snapshots. Each record is one chunk of a snapshot. */
import { crc32 } from 'node:zlib';
import { z } from 'zod';
import type { TopicSpec } from '@kafka-gatekeeper/audit';
import type { NewRecord, StoredRecord } from '@kafka-gatekeeper/wire';
import { SNAPSHOT_VERSION } from './snapshot/snapshot.ts';
import { jsonOf } from './stored-json.ts';

export function auditStateTopic(prefix: string): TopicSpec {
  return {
    name: `${prefix}.audit-state`,
    partitions: 1,
    // Kafka compacts only closed segments, and an auditor reads the whole topic at its start. So
    // the segments are small.
    config: {
      'cleanup.policy': 'compact',
      'segment.bytes': String(32 << 20),
      'segment.ms': '600000',
      'min.cleanable.dirty.ratio': '0.1',
      'max.message.bytes': String(16 << 20),
    },
  };
}

const LABEL_HEADER = 'snapshot';

/** The only field that a chunk's label is sure to have, whichever release wrote it. */
const versioned = z.object({ version: z.int().min(1) });

/** The JSON in the header of each chunk, which says where the chunk belongs. */
const labelV1 = z.object({
  version: z.literal(1),
  id: z.string(),
  /** The id of the report topic. The snapshot's offset means nothing in another topic. */
  source: z.string(),
  shard: z.int(),
  slot: z.int(),
  time: z.int().nullable(),
  index: z.int().min(0),
  total: z.int().min(1),
  crc32: z.int(),
});

const labelV2 = labelV1.extend({
  version: z.literal(2),
  shards: z.int().min(1),
  generation: z.int().min(1),
});

const label = z.discriminatedUnion('version', [labelV1, labelV2]);
export type ChunkLabel = z.infer<typeof label>;

/** The fields of a label that all the chunks of a snapshot share. */
type SharedLabel = Omit<z.infer<typeof labelV2>, 'version' | 'index' | 'total' | 'crc32'> & {
  version: number;
};

export function encodeChunks(chunks: readonly Buffer[], shared: SharedLabel): NewRecord[] {
  const { source, shards, shard, slot } = shared;
  return chunks.map((value, index) => {
    const own = JSON.stringify({ ...shared, index, total: chunks.length, crc32: crc32(value) });
    const key = Buffer.from(`${source}/${shards}/${shard}/${slot}/${index}`);
    return { key, value, headers: [{ key: LABEL_HEADER, value: Buffer.from(own) }] };
  });
}

export function decodeChunkLabel(
  headers: StoredRecord['headers'],
): { label: ChunkLabel } | { newerVersion: number } | { damage: string } {
  const header = headers.find(({ key }) => key === LABEL_HEADER);
  const json = header && jsonOf(header);
  const version = versioned.safeParse(json).data?.version;
  if (version !== undefined && version > SNAPSHOT_VERSION) return { newerVersion: version };
  const { data } = label.safeParse(json);
  if (data) return { label: data };
  return { damage: `the header "${LABEL_HEADER}" is missing or not valid` };
}
