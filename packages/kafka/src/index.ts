// The modules in kafkajs/ have package exports of their own, so that the proxy never loads kafkajs.
export * from './certificates.ts';
export * from './client.ts';
export * from './connection.ts';
export * from './options.ts';
export * from './partition-id.ts';
export * from './read/fetch.ts';
export * from './read/follow.ts';
export * from './read/ranges.ts';
export * from './retry.ts';
export * from './survey/brokers.ts';
export * from './survey/groups.ts';
export * from './survey/log-bounds.ts';
export { listOffsets, offsetOf, type OffsetSpec } from './survey/offsets.ts';
export * from './survey/topic-settings.ts';
export * from './survey/topics.ts';
export * from './write/ensure-topic.ts';
export * from './write/topic-writer.ts';
export * from './write/write-queue.ts';
