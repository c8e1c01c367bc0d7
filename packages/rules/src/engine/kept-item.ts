import type { InputReader } from '../cel/environment.ts';
import { Failure } from '../cel/failure.ts';

interface Source extends InputReader {
  valueOrFailure(input: number): unknown;
}

interface Member {
  readonly value: unknown;
  readonly isPresent: boolean;
  readonly isNull: boolean;
  readonly isPlainlyAbsent: boolean;
}

/** A copy of the fields that expressions read from a list item, as the decoder moves on from it. */
export class KeptItem implements InputReader {
  readonly #fields: readonly { readonly number: number }[];
  readonly #members: readonly Member[];

  constructor(item: Source, fields: readonly { readonly number: number }[]) {
    this.#fields = fields;
    this.#members = fields.map(({ number }) => ({
      value: item.valueOrFailure(number),
      isPresent: item.has(number),
      isNull: item.isNull(number),
      isPlainlyAbsent: item.isPlainlyAbsent(number),
    }));
  }

  read(input: number): unknown {
    const { value } = this.#member(input);
    if (value instanceof Failure) throw value;
    return value;
  }

  has(input: number): boolean {
    return this.#member(input).isPresent;
  }

  isNull(input: number): boolean {
    return this.#member(input).isNull;
  }

  isPlainlyAbsent(input: number): boolean {
    return this.#member(input).isPlainlyAbsent;
  }

  #member(input: number): Member {
    return this.#members[this.#fields.findIndex(({ number }) => number === input)]!;
  }
}
