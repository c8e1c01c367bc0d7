/** Reads the records in a block of an Avro container, which follow each other with no lengths. */
import { readableJson } from '../binary/readable-json.ts';
import { Malformed } from '../decoder.ts';
import { findRecordEnd } from './checker.ts';
import { parseTypes } from './index.ts';
import { Reader } from './reader.ts';

type BlockReader = (block: Buffer, count: number) => Generator<string | Malformed>;

/** The reader yields each record as JSON. It stops at a malformed one, whose end is not known. */
export function avroBlockReader(schema: string, maxLength: number): BlockReader {
  const type = parseTypes({ format: 'Avro', text: schema });
  return function* (block, count) {
    let start = 0;
    for (let left = count; left > 0; left--) {
      const end = findRecordEnd(type, block, start, block.length);
      if (end instanceof Malformed) {
        yield end;
        return;
      }
      const json = readableJson(new Reader(block, start, end).read(type), maxLength);
      yield json.length > maxLength ? new Malformed('it is too large to be read as JSON') : json;
      start = end;
    }
    if (start < block.length) yield new Malformed('its block holds more bytes than records');
  };
}
