/** Turns the bytes of a record into typed fields. Each record format has a directory of its own. */
export { chooseDecoder } from './choose-decoder.ts';
export * from './decoder.ts';
export * from './field-tree.ts';
export * from './slots.ts';
export * from './timestamps.ts';
export * from './values.ts';
