import type { Decoder } from './decoder.ts';
import type { FieldTree } from './field-tree.ts';
import { JsonDecoder } from './json/json-decoder.ts';

/** The one place that decides in which format records are read. JSON is the only format. */
export function chooseDecoder(tree: FieldTree): Decoder {
  return new JsonDecoder(tree);
}
