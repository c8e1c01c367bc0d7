import { Produce, Reader, WireError } from '@kafka-gatekeeper/wire';

/**
 * Reads acks and the topic from the first bytes of a Produce request, so that a request for a topic
 * with no rule can pass without being buffered.
 */
export function peekProduce(start: Buffer): { acks: number; onlyTopic?: string } | undefined {
  const version = start.readInt16BE(6);
  const flexible = version >= Produce.flexibleFrom;
  const reader = new Reader(start, 12);
  try {
    reader.skip(Math.max(reader.int16(), 0));
    if (flexible) reader.skipTags();
    if (version >= 3) reader.string(flexible);
    const acks = reader.int16();
    reader.skip(4);
    const topics = flexible ? reader.uvarint() - 1 : reader.int32();
    return { acks, onlyTopic: topics === 1 ? (reader.string(flexible) ?? undefined) : undefined };
  } catch (error) {
    // Either more bytes are needed or the request is bad. Decoding the whole request will tell.
    if (error instanceof WireError) return undefined;
    throw error;
  }
}
