/** The JSON format: a record's value is one JSON object or array in UTF-8. */
import { Malformed } from '../decoder.ts';
import type { DecodedRecord, Decoder, FastDecoder, RecordView } from '../decoder.ts';
import { ROOT_SLOT, type FieldTree } from '../field-tree.ts';
import { JsonRecord } from './json-record.ts';
import { Scanner } from './scanner.ts';
import { WasmScanner } from './wasm-scanner.ts';

/** Schema registry serializers put a zero byte and a 4-byte schema id before the JSON. */
const REGISTRY_PREFIX_BYTES = 5;

function jsonStart(bytes: Buffer, start: number, length: number): number {
  const prefixed = length > REGISTRY_PREFIX_BYTES && bytes[start] === 0;
  return prefixed ? start + REGISTRY_PREFIX_BYTES : start;
}

/** Decodes a key that is not null, and that may be any JSON value. */
export function decodeJsonKey(record: RecordView, tree: FieldTree): DecodedRecord | Malformed {
  const { bytes, keyStart, keyLength } = record;
  const scanner = new Scanner(tree);
  const cause = scanner.scan(bytes, jsonStart(bytes, keyStart, keyLength), keyStart + keyLength);
  if (cause === undefined) return new JsonRecord(scanner);
  return new Malformed(`the key is not JSON: ${cause.replace(/^the value/, 'it')}`);
}

/** The WebAssembly scanner reserves 9 MiB of memory, so all decoders share one. */
let sharedWasmScanner: WasmScanner | undefined;

export class JsonDecoder implements Decoder {
  readonly #tree: FieldTree;
  readonly #scanner: Scanner;
  readonly #fields: JsonRecord;

  constructor(tree: FieldTree) {
    this.#tree = tree;
    this.#scanner = new Scanner(tree);
    this.#fields = new JsonRecord(this.#scanner);
  }

  decode({ bytes, valueStart, valueLength }: RecordView): DecodedRecord | Malformed {
    const start = jsonStart(bytes, valueStart, valueLength);
    const syntaxError = this.#scanner.scan(bytes, start, valueStart + valueLength);
    if (syntaxError !== undefined) return new Malformed(syntaxError);
    const fields = this.#fields;
    const { acceptsList } = this.#tree;
    if (fields.is(ROOT_SLOT, 'map') || (acceptsList && fields.is(ROOT_SLOT, 'list'))) return fields;
    const wanted = acceptsList ? 'a JSON object or array' : 'a JSON object';
    return new Malformed(`the value is ${fields.describeKind(ROOT_SLOT)}, not ${wanted}`);
  }

  createFastDecoder(parsedSlots: ReadonlySet<number>): FastDecoder | undefined {
    sharedWasmScanner ??= new WasmScanner();
    const keyTable = sharedWasmScanner.buildTable(this.#tree, parsedSlots);
    return keyTable && new FastJsonDecoder(sharedWasmScanner, keyTable);
  }
}

class FastJsonDecoder implements FastDecoder {
  readonly output: WasmScanner;
  readonly #keyTable: Buffer;

  constructor(scanner: WasmScanner, keyTable: Buffer) {
    this.output = scanner;
    this.#keyTable = keyTable;
  }

  decode({ bytes, valueStart, valueLength }: RecordView): boolean {
    if (valueLength <= 0) return false;
    const start = jsonStart(bytes, valueStart, valueLength);
    return this.output.scan(this.#keyTable, bytes, start, valueStart + valueLength);
  }
}
