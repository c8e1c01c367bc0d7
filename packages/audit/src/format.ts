/**
 * The newest version of the report format. Only proxies write it, and all others write version 1.
 */
export const FORMAT_VERSION = 2;
export const DEFAULT_TOPIC_PREFIX = 'kafka-gatekeeper';
/**
 * A reporter ends each hashed range at a multiple of this many offsets, unless it knows the
 * policy's `reportEvery.offsets`.
 */
export const DEFAULT_GRID = 10_000;

/**
 * Summaries, the hashes of ranges, are taken modulo this number. With 52 bits, a summary and the
 * sum of two summaries are both exact as JSON numbers.
 */
export const SUMMARY_MODULUS: number = 2 ** 52;

export function addSummaries(a: number, b: number): number {
  const sum = a + b;
  return sum >= SUMMARY_MODULUS ? sum - SUMMARY_MODULUS : sum;
}

export interface TopicSpec {
  name: string;
  partitions: number;
  config: Record<string, string>;
}

/**
 * The topic that all reports go to. Proxies and auditors both create it, as either may start first.
 */
export function reportTopic(prefix: string): TopicSpec {
  return {
    name: `${prefix}.reports`,
    partitions: 8,
    config: { 'cleanup.policy': 'delete', 'retention.ms': String(3 * 86_400_000) },
  };
}

export function reportKey(topic: string, partition: number): string {
  return `${topic}/${partition}`;
}

/** The partition that Kafka's default partitioner gives a key, so any client can route a report. */
export function reportPartition(key: string | Uint8Array, partitions: number): number {
  return (murmur2(Buffer.from(key)) & 0x7fffffff) % partitions;
}

function murmur2(bytes: Buffer): number {
  const M = 0x5bd1e995;
  const tail = bytes.length % 4;
  const whole = bytes.length - tail;
  let hash = 0x9747b28c ^ bytes.length;
  for (let at = 0; at < whole; at += 4) {
    const word = Math.imul(bytes.readInt32LE(at), M);
    hash = Math.imul(hash, M) ^ Math.imul(word ^ (word >>> 24), M);
  }
  if (tail > 0) hash = Math.imul(hash ^ bytes.readUIntLE(whole, tail), M);
  hash = Math.imul(hash ^ (hash >>> 13), M);
  return hash ^ (hash >>> 15);
}

/** The largest power of two, up to 2^32, that divides an offset. */
export function alignment(offset: number): number {
  const low = offset % 2 ** 32;
  return low === 0 ? 2 ** 32 : (low & -low) >>> 0;
}
