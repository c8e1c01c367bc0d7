/** The summary hash, which docs/reference/audit-format.md specifies. */
import { addSummaries, SUMMARY_MODULUS } from './format.ts';
import { SUMMARY_WASM } from './generated/summary-wasm.ts';

/** The mark's header is left out of the hash, because a retried record can get a different mark. */
const IGNORED_HEADER = Buffer.from('kafka-gatekeeper-violations');
const ENTRIES = 64;
const ENTRY_BYTES = 16;
const SMALLEST_RECORD = 7;
const PAGE = 65_536;
const KEEP_BYTES = 16 << 20;

interface Kernel {
  memory: { buffer: ArrayBuffer; grow(pages: number): number };
  digest(...addressesAndSizes: number[]): number;
  place(entries: number, count: number, baseOffset: number): void;
}

// Node's typings leave WebAssembly to the DOM library.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => { exports: Kernel };
};

const compiled = new WebAssembly.Module(Buffer.from(SUMMARY_WASM, 'base64'));
let kernel: Kernel;
let memory = new Uint8Array();

function reserve(bytes: number): void {
  // WebAssembly memory cannot shrink, so after one huge batch the instance is replaced.
  if (bytes <= memory.length && (memory.length <= KEEP_BYTES || bytes > KEEP_BYTES / 2)) return;
  kernel = new WebAssembly.Instance(compiled).exports;
  kernel.memory.grow(Math.ceil((bytes * 1.25) / PAGE));
  memory = new Uint8Array(kernel.memory.buffer);
  memory.set(IGNORED_HEADER);
}

/** The hashes of a batch's records before the broker has given them offsets. */
export type Digests = Uint8Array & { readonly digests: unique symbol };

/**
 * Hashes a batch's uncompressed records. Undefined unless the bytes hold exactly `count` records.
 */
export function digestRecords(records: Uint8Array, count: number): Digests | undefined {
  if (count < 0 || count * SMALLEST_RECORD > records.length) return undefined;
  const at = ENTRIES + count * ENTRY_BYTES;
  reserve(at + records.length);
  memory.set(records, at);
  if (!kernel.digest(at, records.length, count, ENTRIES, 0, IGNORED_HEADER.length)) return;
  // Buffer.from copies small results into a shared pool, which saves an allocation for each batch.
  return Buffer.from(memory.subarray(ENTRIES, at)) as Uint8Array as Digests;
}

/**
 * The hashes of a batch's records at their offsets. All instances read one WebAssembly memory, so
 * finish with an instance before hashing anything else.
 */
export class HashedBatch {
  readonly count: number;
  readonly #entries: Float64Array;

  constructor(digests: Uint8Array, baseOffset: number) {
    this.count = digests.length / ENTRY_BYTES;
    reserve(ENTRIES + digests.length);
    memory.set(digests, ENTRIES);
    kernel.place(ENTRIES, this.count, baseOffset);
    this.#entries = new Float64Array(memory.buffer, ENTRIES, this.count * 2);
  }

  offsetAt(index: number): number {
    return this.#entries[index * 2]!;
  }

  /** How many of the records lie below an offset. */
  countBelow(offset: number): number {
    let [low, high] = [0, this.count];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.offsetAt(middle) < offset) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** The summary of the records from index `from` to before `to`. */
  summary(from: number, to: number): number {
    if (from === to) return 0;
    const before = from === 0 ? 0 : this.#entries[from * 2 - 1]!;
    return addSummaries(this.#entries[to * 2 - 1]!, SUMMARY_MODULUS - before);
  }
}
