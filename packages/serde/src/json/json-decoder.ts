/** The JSON format: a record's value is one JSON object in UTF-8. */
import { Malformed } from '../decoder.ts';
import type { DecodedRecord, Decoder, FastDecoder, RecordView } from '../decoder.ts';
import { ROOT_SLOT, type FieldTree } from '../field-tree.ts';
import { JsonRecord } from './json-record.ts';
import { Scanner } from './scanner.ts';
import { WasmScanner } from './wasm-scanner.ts';

/** Schema registry serializers put a zero byte and a 4-byte schema id before the JSON. */
const REGISTRY_PREFIX_BYTES = 5;

function jsonStart({ bytes, valueStart, valueLength }: RecordView): number {
  const prefixed = valueLength > REGISTRY_PREFIX_BYTES && bytes[valueStart] === 0;
  return prefixed ? valueStart + REGISTRY_PREFIX_BYTES : valueStart;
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

  decode(record: RecordView): DecodedRecord | Malformed {
    const end = record.valueStart + record.valueLength;
    const syntaxError = this.#scanner.scan(record.bytes, jsonStart(record), end);
    if (syntaxError !== undefined) return new Malformed(syntaxError);
    if (this.#fields.is(ROOT_SLOT, 'map')) return this.#fields;
    return new Malformed(`the value is ${this.#fields.describeKind(ROOT_SLOT)}, not a JSON object`);
  }

  createFastDecoder(timestampSlots: ReadonlySet<number>): FastDecoder | undefined {
    sharedWasmScanner ??= new WasmScanner();
    const keyTable = sharedWasmScanner.buildTable(this.#tree, timestampSlots);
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

  decode(record: RecordView): boolean {
    if (record.valueLength <= 0) return false;
    const end = record.valueStart + record.valueLength;
    return this.output.scan(this.#keyTable, record.bytes, jsonStart(record), end);
  }
}
