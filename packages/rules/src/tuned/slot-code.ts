/** Code that tests and reads the slots of the WebAssembly scanner. */
import type { ValueType } from '../cel/expr.ts';
import type { BoundInput } from '../engine/record-inputs.ts';
import type { ScannedRecord } from '../engine/scanned-record.ts';
import { END, FLAGS, KIND, Kind, SLOT_WORDS, START } from '../json/spans.ts';
import { js } from './code.ts';
import type { Code, FunctionBuilder } from './code.ts';
import { TIME, WHOLE } from './wasm-scanner.ts';
import type { WasmScanner } from './wasm-scanner.ts';

export class SlotCode {
  readonly #slots: Code;
  readonly #numbers: Code;
  readonly #scanner: Code;
  readonly #fields: Code;

  constructor(builder: FunctionBuilder, scanner: WasmScanner, fields: ScannedRecord) {
    this.#slots = builder.constant(scanner.slots);
    this.#numbers = builder.constant(scanner.numbers);
    this.#scanner = builder.constant(scanner);
    this.#fields = builder.constant(fields);
  }

  #word(slot: number, word: number): Code {
    return js`${this.#slots}[${slot * SLOT_WORDS + word}]`;
  }

  present(slot: number): Code {
    return js`(${this.#word(slot, KIND)} > ${Kind.Null})`;
  }

  /** As `RecordInputs.isLeftOut`. */
  leftOut({ slot, declaredParents }: BoundInput): Code {
    let test = js`!${this.present(slot)}`;
    for (const parent of declaredParents) {
      const mayBeAbsent = parent.optional ? js`!${this.present(parent.slot)}` : js`false`;
      test = js`${test} && (${this.surely(parent.slot, 'map')} || ${mayBeAbsent})`;
    }
    return js`(${test})`;
  }

  /** True only if the value has the type. For an int or a timestamp, false decides nothing. */
  surely(slot: number, type: ValueType): Code {
    const is = (kind: number): Code => js`(${this.#word(slot, KIND)} === ${kind})`;
    const marked = (flag: number): Code => js`((${this.#word(slot, FLAGS)} & ${flag}) !== 0)`;
    return {
      string: is(Kind.String),
      double: is(Kind.Number),
      decimal: is(Kind.Number),
      list: is(Kind.List),
      map: is(Kind.Map),
      bool: js`(${is(Kind.True)} || ${is(Kind.False)})`,
      int: marked(WHOLE),
      timestamp: marked(TIME),
    }[type];
  }

  bool(slot: number): Code {
    return js`(${this.#word(slot, KIND)} === ${Kind.True})`;
  }

  /** A number or NaN, or the seconds of a timestamp. */
  number(slot: number): Code {
    return js`${this.#numbers}[${slot * 2}]`;
  }

  nanos(slot: number): Code {
    return js`${this.#numbers}[${slot * 2 + 1}]`;
  }

  numberFromText(slot: number): Code {
    return js`Number(${this.#fields}.text(${slot}))`;
  }

  isAtMost(slot: number, bytes: number): Code {
    return js`(${this.#word(slot, END)} - ${this.#word(slot, START)} <= ${bytes})`;
  }

  string(slot: number): Code {
    return js`${this.#scanner}.string(${slot})`;
  }
}
