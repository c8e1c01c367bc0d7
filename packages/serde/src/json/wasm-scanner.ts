/** The JavaScript side of assembly/scanner.ts. One instance serves every rule in the process. */
import { readFileSync } from 'node:fs';
import type { FastRecord } from '../decoder.ts';
import type { FieldTree } from '../field-tree.ts';
import { END, FLAGS, KIND, Kind, SLOT_WORDS, SlotFlag, START } from '../slots.ts';
import { JsonRecord } from './json-record.ts';
import type { ScanResult } from './scanner.ts';
import { decodeString } from './tokens.ts';

const ENTRY_BYTES = 16;
const BUCKETS_PER_KEY = 16;

type Constant =
  | `MAX_${'SLOTS' | 'TABLE_BYTES' | 'INPUT_BYTES' | 'INTERNED_BYTES'}`
  | `ROLE_${'PARENT' | 'PARSED'}`
  | 'SLOTS'
  | 'NUMBERS'
  | 'TABLE'
  | 'INPUT'
  | 'STRING_ENTRIES';

interface Exports extends Record<Constant, { value: number }> {
  memory: { buffer: ArrayBuffer };
  scan(this: void, length: number): number;
  intern(this: void, start: number, length: number): number;
  beginTable(slots: number, buckets: number): void;
  addKey(parent: number, slot: number, role: number, key: number, length: number): void;
  tableBytes(): number;
}

/** Node.js has WebAssembly, but only the DOM's type definitions describe it. */
declare const WebAssembly: {
  Module: new (code: Buffer) => object;
  Instance: new (module: object) => { exports: Exports };
};

export class WasmScanner implements ScanResult, FastRecord {
  readonly bytes: Buffer;
  readonly slots: Int32Array;
  readonly numbers: Float64Array;
  readonly fields: JsonRecord = new JsonRecord(this);
  readonly #exports: Exports;
  readonly #scan: Exports['scan'];
  readonly #intern: Exports['intern'];
  readonly #input: number;
  readonly #maxInput: number;
  readonly #maxInterned: number;
  readonly #strings: string[];
  #table: Buffer | undefined;

  constructor() {
    const code = readFileSync(new URL('scanner.wasm', import.meta.url));
    const { exports } = new WebAssembly.Instance(new WebAssembly.Module(code));
    const { buffer } = exports.memory;
    this.bytes = Buffer.from(buffer);
    this.slots = new Int32Array(buffer, exports.SLOTS.value, exports.MAX_SLOTS.value * SLOT_WORDS);
    this.numbers = new Float64Array(buffer, exports.NUMBERS.value, exports.MAX_SLOTS.value * 2);
    this.#exports = exports;
    this.#scan = exports.scan;
    this.#intern = exports.intern;
    this.#input = exports.INPUT.value;
    this.#maxInput = exports.MAX_INPUT_BYTES.value;
    this.#maxInterned = exports.MAX_INTERNED_BYTES.value;
    this.#strings = Array.from({ length: exports.STRING_ENTRIES.value }, () => '');
  }

  /** Builds the key table that `scan` takes. Returns undefined if the tree has too many keys. */
  buildTable({ nodes }: FieldTree, parsedSlots: ReadonlySet<number>): Buffer | undefined {
    const wasm = this.#exports;
    const buckets = 2 ** Math.ceil(Math.log2(nodes.length * BUCKETS_PER_KEY));
    const size = nodes.reduce((sum, { key }) => sum + ENTRY_BYTES + key.length, buckets * 4);
    if (nodes.length > wasm.MAX_SLOTS.value || size > wasm.MAX_TABLE_BYTES.value) return undefined;
    wasm.beginTable(nodes.length, buckets);
    for (const parent of nodes) {
      for (const { slot, key, children } of parent.children) {
        const role =
          (children.length > 0 ? wasm.ROLE_PARENT.value : 0) |
          (parsedSlots.has(slot) ? wasm.ROLE_PARSED.value : 0);
        key.copy(this.bytes, this.#input);
        wasm.addKey(parent.slot, slot, role, this.#input, key.length);
      }
    }
    this.#table = Buffer.copyBytesFrom(this.bytes, wasm.TABLE.value, wasm.tableBytes());
    return this.#table;
  }

  /**
   * Whether the bytes were scanned into the slots. If not, the JavaScript scanner must read them,
   * and they may still be valid.
   */
  scan(table: Buffer, source: Buffer, start: number, end: number): boolean {
    if (end - start > this.#maxInput) return false;
    if (table !== this.#table) {
      table.copy(this.bytes, this.#exports.TABLE.value);
      this.#table = table;
    }
    source.copy(this.bytes, this.#input, start, end);
    return this.#scan(end - start) !== 0;
  }

  /**
   * Reads a string. Short ones such as owners and codes repeat, so recent ones come from a cache.
   */
  string(slot: number): string {
    const start = this.slots[slot * SLOT_WORDS + START]! + 1;
    const end = this.slots[slot * SLOT_WORDS + END]! - 1;
    if (end - start > this.#maxInterned) return decodeString(this.bytes, start - 1, end + 1);
    const entry = this.#intern(start, end - start);
    if (entry >= 0) return this.#strings[entry]!;
    const text = decodeString(this.bytes, start - 1, end + 1);
    this.#strings[~entry] = text;
    return text;
  }

  slowNumber(slot: number): number {
    return Number(this.fields.read(slot, 'string') ?? this.fields.text(slot));
  }

  /**
   * Whether the slot holds a string with no escapes. The scan has checked the UTF-8, so only an
   * escape such as \ud800 could make a string ill-formed.
   */
  isWellFormedString(slot: number): boolean {
    const words = slot * SLOT_WORDS;
    if (this.slots[words + KIND] !== Kind.String) return false;
    return (this.slots[words + FLAGS]! & SlotFlag.Escaped) === 0;
  }
}
