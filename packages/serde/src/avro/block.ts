/** Parts the records in a block of an Avro container, which follow each other with no lengths. */
import { Malformed } from '../decoder.ts';
import type { BinaryType } from '../schema.ts';
import { findRecordEnd } from './checker.ts';
import { parseAvro, parseTypes } from './index.ts';

export interface AvroBlocks {
  readonly type: BinaryType;
  /** Yields each record's bytes. Throws at a malformed one, whose end is not known. */
  split(block: Buffer, count: number): Generator<Buffer>;
}

export function avroBlocks(schema: string): AvroBlocks {
  const source = { format: 'Avro', text: schema } as const;
  const root = parseTypes(source);
  return {
    type: parseAvro(source).recordType() as BinaryType,
    *split(block, count) {
      let start = 0;
      for (let left = count; left > 0; left--) {
        const end = findRecordEnd(root, block, start, block.length);
        if (end instanceof Malformed) throw new Error(end.cause);
        yield block.subarray(start, end);
        start = end;
      }
      if (start < block.length) throw new Error('its block holds more bytes than records');
    },
  };
}
