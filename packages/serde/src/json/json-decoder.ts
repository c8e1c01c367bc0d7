/** The JSON format: a key or a value is one JSON value in UTF-8. */
import { Malformed, type FastDecoder, type RecordView } from '../decoder.ts';
import type { FieldTree } from '../field-tree.ts';
import type { Span } from '../framing.ts';
import { JsonRecord } from './json-record.ts';
import { Scanner } from './scanner.ts';
import { WasmScanner } from './wasm-scanner.ts';

/** Schema registry serializers put a zero byte and a 4-byte schema id before the JSON. */
const REGISTRY_PREFIX_BYTES = 5;

function jsonStart(bytes: Buffer, start: number, length: number): number {
  const prefixed = length > REGISTRY_PREFIX_BYTES && bytes[start] === 0;
  return prefixed ? start + REGISTRY_PREFIX_BYTES : start;
}

/** Skips a schema's id. JSON can be read without its schema, and never starts with a zero byte. */
export function afterPrefix({ bytes, start, end }: Span): Span {
  return { bytes, start: jsonStart(bytes, start, end - start), end };
}

export class JsonDecoder {
  readonly #scanner: Scanner;
  readonly #fields: JsonRecord;

  constructor(tree: FieldTree) {
    this.#scanner = new Scanner(tree);
    this.#fields = new JsonRecord(this.#scanner);
  }

  /** The result is valid until the next call. */
  decode({ bytes, start, end }: Span): JsonRecord | Malformed {
    const syntaxError = this.#scanner.scan(bytes, start, end);
    return syntaxError === undefined ? this.#fields : new Malformed(syntaxError);
  }
}

/** The WebAssembly scanner reserves 9 MiB of memory, so all decoders share one. */
let sharedWasmScanner: WasmScanner | undefined;

export function createFastJsonDecoder(
  tree: FieldTree,
  parsedSlots: ReadonlySet<number>,
): FastDecoder | undefined {
  sharedWasmScanner ??= new WasmScanner();
  const keyTable = sharedWasmScanner.buildTable(tree, parsedSlots);
  return keyTable && new FastJsonDecoder(sharedWasmScanner, keyTable);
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
