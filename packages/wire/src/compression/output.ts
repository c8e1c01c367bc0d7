import { LimitError, WireError } from '../errors.ts';

/** Where LZ4 and snappy decode to: literals and back-references, up to a limit. */
export class Output {
  length = 0;
  #bytes: Buffer;
  readonly #maxBytes: number;

  constructor(expectedBytes: number, maxBytes: number) {
    this.#bytes = Buffer.allocUnsafe(Math.min(expectedBytes, maxBytes));
    this.#maxBytes = maxBytes;
  }

  literal(input: Buffer, start: number, count: number): void {
    if (count > input.length - start) throw new WireError('a literal runs past its block');
    const at = this.#reserve(count);
    const bytes = this.#bytes;
    // A call into the runtime costs more than a short loop.
    if (count > 48) input.copy(bytes, at, start, start + count);
    else for (let index = 0; index < count; index++) bytes[at + index] = input[start + index]!;
  }

  /** Repeats earlier output, which must not lie before `floor`. */
  match(distance: number, count: number, floor: number): void {
    if (distance === 0 || distance > this.length - floor) {
      throw new WireError('a match points outside its block');
    }
    const at = this.#reserve(count);
    const bytes = this.#bytes;
    const from = at - distance;
    if (count <= 24) {
      for (let index = 0; index < count; index++) bytes[at + index] = bytes[from + index]!;
      return;
    }
    // A match may overlap its own output, so each pass doubles what there is to copy from.
    for (let done = 0; done < count;) {
      const step = Math.min(distance + done, count - done);
      bytes.copyWithin(at + done, from, from + step);
      done += step;
    }
  }

  finish(): Buffer {
    return this.#bytes.subarray(0, this.length);
  }

  #reserve(count: number): number {
    const at = this.length;
    this.length += count;
    if (this.length > this.#bytes.length) {
      if (this.length > this.#maxBytes) throw new LimitError();
      const grown = Buffer.allocUnsafe(Math.min(this.length * 2, this.#maxBytes));
      this.#bytes.copy(grown, 0, 0, at);
      this.#bytes = grown;
    }
    return at;
  }
}
