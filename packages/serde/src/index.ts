/** Turns the bytes of a record into typed fields. Each record format has a directory of its own. */
export { chooseDecoder } from './choose-decoder.ts';
export * from './decoder.ts';
export * from './field-tree.ts';
export { EmbeddedJson, type Embedding } from './json/embedded-json.ts';
export { decodeJsonKey } from './json/json-decoder.ts';
export { isNumberText } from './numbers.ts';
export * from './slots.ts';
export * from './spellings.ts';
export * from './string-formats.ts';
export { isTimeZone, utcOffsetSeconds } from './time-zones.ts';
export * from './timestamps.ts';
export * from './values.ts';
