import { Reader } from '../codec/reader.ts';
import { decompress } from '../compression/codecs.ts';
import { WireError } from '../errors.ts';
import { Attribute, splitBatches, type RecordBatch } from './batch.ts';

export interface Header {
  key: string;
  value: Buffer | null;
}

/** Steps through the uncompressed records of a batch, without allocating memory for each record. */
export class RecordCursor {
  readonly bytes: Buffer;
  /** The position of the record in its batch, from 0. */
  index = -1;
  offsetDelta = 0;
  timestamp = 0;
  /** Where the record starts and ends in `bytes`, including its length prefix. */
  start = 0;
  end = 0;
  /** Where the record's attributes byte is, just after the length prefix. */
  bodyStart = 0;
  keyStart = 0;
  keyLength = -1;
  valueStart = 0;
  valueLength = -1;
  /** Where the record's header count is. */
  headersStart = 0;
  headerCount = 0;

  readonly #reader: Reader;
  readonly #count: number;
  readonly #baseTimestamp: number;
  readonly #appendTime: number | undefined;
  #headers: readonly Header[] | undefined;

  constructor(batch: RecordBatch, records: Buffer) {
    this.bytes = records;
    this.#reader = new Reader(records);
    this.#count = batch.count;
    this.#baseTimestamp = batch.baseTimestamp;
    this.#appendTime = batch.attributes & Attribute.logAppendTime ? batch.maxTimestamp : undefined;
  }

  /**
   * Moves to the next record, and returns whether there is one. Throws if the bytes do not hold
   * exactly the records that the batch's header announces.
   */
  next(): boolean {
    const reader = this.#reader;
    if (this.index + 1 >= this.#count) {
      if (reader.remaining > 0)
        throw new WireError(`bytes follow the last of ${this.#count} records`);
      return false;
    }
    this.index++;
    this.#headers = undefined;
    this.start = reader.position;
    const length = reader.varint();
    this.bodyStart = reader.skip(1);
    this.end = this.bodyStart + length;
    const delta = reader.varlong();
    this.timestamp = this.#appendTime ?? this.#baseTimestamp + delta;
    this.offsetDelta = reader.varint();
    this.keyLength = Math.max(reader.varint(), -1);
    this.keyStart = reader.skip(Math.max(this.keyLength, 0));
    this.valueLength = Math.max(reader.varint(), -1);
    this.valueStart = reader.skip(Math.max(this.valueLength, 0));
    this.headersStart = reader.position;
    this.headerCount = reader.varint();
    for (let left = this.headerCount; left > 0; left--) {
      reader.skip(reader.varint());
      reader.skip(Math.max(reader.varint(), 0));
    }
    if (reader.position !== this.end || this.headerCount < 0) {
      throw new WireError(`record ${this.index} does not have the length that it states`);
    }
    return true;
  }

  key(): Buffer | null {
    return this.#slice(this.keyStart, this.keyLength);
  }

  value(): Buffer | null {
    return this.#slice(this.valueStart, this.valueLength);
  }

  /** Decoded once for each record, because every rule may look for a schema's id among them. */
  headers(): readonly Header[] {
    return (this.#headers ??= this.#decodeHeaders());
  }

  #decodeHeaders(): Header[] {
    const reader = new Reader(this.bytes, this.headersStart);
    const headers: Header[] = [];
    for (let left = reader.varint(); left > 0; left--) {
      const key = reader.text(reader.varint());
      const length = reader.varint();
      headers.push({ key, value: length < 0 ? null : reader.slice(length) });
    }
    return headers;
  }

  #slice(start: number, length: number): Buffer | null {
    return length < 0 ? null : this.bytes.subarray(start, start + length);
  }
}

export interface StoredRecord {
  offset: number;
  timestamp: number;
  key: Buffer | null;
  value: Buffer | null;
  headers: Header[];
}

/**
 * Decodes all the records of a fetched partition, except transaction markers. It allocates for each
 * record, so use RecordCursor where speed matters.
 */
export function* readRecords(bytes: Buffer, maxBatchBytes = 2 ** 28): Generator<StoredRecord> {
  for (const batch of splitBatches(bytes).batches) {
    if (batch.magic !== 2) throw new WireError('the log holds the message format of Kafka 0.10');
    if (!batch.isControl) yield* recordsOf(batch, maxBatchBytes);
  }
}

export function* recordsOf(batch: RecordBatch, maxBytes = 2 ** 28): Generator<StoredRecord> {
  const cursor = new RecordCursor(batch, decompress(batch.compression, batch.payload, maxBytes));
  while (cursor.next()) {
    yield {
      offset: batch.baseOffset + cursor.offsetDelta,
      timestamp: cursor.timestamp,
      key: cursor.key(),
      value: cursor.value(),
      headers: [...cursor.headers()],
    };
  }
}
