/** Turns the bytes of a record into typed fields. Each record format has a directory of its own. */
export * from './decoder.ts';
export * from './field-tree.ts';
export { EmbeddedJson, type Embedding } from './json/embedded-json.ts';
export { isNumberText } from './numbers.ts';
export { parseSchema } from './parse-schema.ts';
export { PartDecoder, type PartSchema } from './part-decoder.ts';
export { REQUEST_RESULTS, type RequestResult } from './registry/failure.ts';
export type * from './registry/lookup.ts';
export * from './registry/schema-registry.ts';
export * from './registry/settings.ts';
export * from './schema.ts';
export * from './slots.ts';
export * from './spellings.ts';
export * from './string-formats.ts';
export { isTimeZone, utcOffsetSeconds } from './time-zones.ts';
export * from './timestamps.ts';
export * from './values.ts';
