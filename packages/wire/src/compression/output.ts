import { LimitError, WireError } from '../errors.ts';

/** Matches are copied four bytes at a time, so the buffer has this many spare bytes at its end. */
const WORD = 4;
/** For a match up to this long, a loop is faster than a call to `copyWithin`. */
const LOOPED_MATCH_BYTES = 256;

/** The output buffer of the LZ4 and snappy decoders. It grows up to a limit. */
export class Output {
  length = 0;
  #bytes!: Buffer;
  #words!: DataView;
  #capacity = 0;
  readonly #maxBytes: number;

  constructor(expectedBytes: number, maxBytes: number) {
    this.#maxBytes = maxBytes;
    this.#allocate(expectedBytes);
  }

  literal(input: Buffer, start: number, count: number): void {
    if (count > input.length - start) throw new WireError('a literal runs past its block');
    const at = this.#reserve(count);
    const bytes = this.#bytes;
    // For a short literal, a loop is faster than a call to `copy`.
    if (count > 48) input.copy(bytes, at, start, start + count);
    else for (let index = 0; index < count; index++) bytes[at + index] = input[start + index]!;
  }

  /**
   * Appends `count` bytes copied from `distance` bytes back in the output. The copy must not start
   * before the position `floor`.
   */
  match(distance: number, count: number, floor: number): void {
    if (distance === 0 || distance > this.length - floor) {
      throw new WireError('a match points outside its block');
    }
    const at = this.#reserve(count);
    const from = at - distance;
    if (distance >= WORD && count <= LOOPED_MATCH_BYTES) {
      const words = this.#words;
      for (let index = 0; index < count; index += WORD) {
        words.setInt32(at + index, words.getInt32(from + index, true), true);
      }
      return;
    }
    // A match may overlap its own output, so each pass doubles what there is to copy from.
    for (let done = 0; done < count;) {
      const step = Math.min(distance + done, count - done);
      this.#bytes.copyWithin(at + done, from, from + step);
      done += step;
    }
  }

  finish(): Buffer {
    return this.#bytes.subarray(0, this.length);
  }

  #reserve(count: number): number {
    const at = this.length;
    this.length += count;
    if (this.length > this.#capacity) {
      if (this.length > this.#maxBytes) throw new LimitError();
      const full = this.#bytes;
      this.#allocate(this.length * 2);
      full.copy(this.#bytes, 0, 0, at);
    }
    return at;
  }

  #allocate(wanted: number): void {
    this.#capacity = Math.min(wanted, this.#maxBytes);
    this.#bytes = Buffer.allocUnsafe(this.#capacity + WORD);
    this.#words = new DataView(this.#bytes.buffer, this.#bytes.byteOffset, this.#bytes.length);
  }
}
