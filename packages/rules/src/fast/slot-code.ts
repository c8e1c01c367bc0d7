/** Generates the code that tests and reads the slots of a fast decoder. */
import {
  END,
  FLAGS,
  KIND,
  Kind,
  SLOT_WORDS,
  SlotFlag,
  START,
  type FastRecord,
  type ValueType,
} from '@kafka-gatekeeper/serde';
import type { BoundInput } from '../engine/record-inputs.ts';
import { js } from './code.ts';
import type { Code, FunctionBuilder } from './code.ts';

export class SlotCode {
  readonly #slots: Code;
  readonly #numbers: Code;
  readonly #record: Code;

  constructor(builder: FunctionBuilder, record: FastRecord) {
    this.#slots = builder.constant(record.slots);
    this.#numbers = builder.constant(record.numbers);
    this.#record = builder.constant(record);
  }

  #word(slot: number, word: number): Code {
    return js`${this.#slots}[${slot * SLOT_WORDS + word}]`;
  }

  present(slot: number): Code {
    return js`(${this.#word(slot, KIND)} > ${Kind.Null})`;
  }

  /** Generates the same test as `RecordInputs.isPlainlyAbsent`. */
  plainlyAbsent({ slot, declaredParents }: BoundInput): Code {
    let test = js`!${this.present(slot)}`;
    for (const parent of declaredParents) {
      const mayBeAbsent = parent.optional ? js`!${this.present(parent.slot)}` : js`false`;
      test = js`${test} && (${this.isKnownToBe(parent.slot, 'map')} || ${mayBeAbsent})`;
    }
    return js`(${test})`;
  }

  /**
   * Generates a test that is true only if the value has the type. The test can be false for a valid
   * int or timestamp that is written in a rare form.
   */
  isKnownToBe(slot: number, type: ValueType): Code {
    const is = (kind: number): Code => js`(${this.#word(slot, KIND)} === ${kind})`;
    const hasFlag = (flag: number): Code => js`((${this.#word(slot, FLAGS)} & ${flag}) !== 0)`;
    return {
      string: is(Kind.String),
      double: is(Kind.Number),
      decimal: is(Kind.Number),
      list: is(Kind.List),
      map: is(Kind.Map),
      bool: js`(${is(Kind.True)} || ${is(Kind.False)})`,
      int: hasFlag(SlotFlag.Whole),
      timestamp: hasFlag(SlotFlag.Time),
    }[type];
  }

  bool(slot: number): Code {
    return js`(${this.#word(slot, KIND)} === ${Kind.True})`;
  }

  /**
   * Generates a read of a number, or of a timestamp's seconds. The read gives NaN for a number that
   * only `slowNumber` can convert.
   */
  number(slot: number): Code {
    return js`${this.#numbers}[${slot * 2}]`;
  }

  nanos(slot: number): Code {
    return js`${this.#numbers}[${slot * 2 + 1}]`;
  }

  slowNumber(slot: number): Code {
    return js`${this.#record}.slowNumber(${slot})`;
  }

  isAtMost(slot: number, bytes: number): Code {
    return js`(${this.#word(slot, END)} - ${this.#word(slot, START)} <= ${bytes})`;
  }

  string(slot: number): Code {
    return js`${this.#record}.string(${slot})`;
  }
}
