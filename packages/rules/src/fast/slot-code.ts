/** Generates the code that tests and reads the slots of a fast decoder. */
import {
  END,
  EPOCH_UNITS,
  epochUnits,
  fitsStringFormats,
  FLAGS,
  hasFormat,
  KIND,
  Kind,
  SLOT_WORDS,
  SlotFlag,
  START,
  type FastRecord,
  type Spelling,
} from '@kafka-gatekeeper/serde';
import type { BoundField, Part } from '../engine/bind-inputs.ts';
import { js } from './code.ts';
import type { Code, FunctionBuilder } from './code.ts';

const SECONDS_PER_DAY = 86_400;
/** Epoch times up to this second lie in CEL's range, and in the same unit if several are allowed. */
const LAST_PLAIN_SECOND = 99_999_999_999;

/** Whether a field is in the slots of the fast decoder: in the value, and not inside a string. */
export function isInSlots({ part, slot }: BoundField): boolean {
  const holds = (embedding: Part['embeddings'][number]): boolean =>
    slot >= embedding.slot && slot < embedding.slot + embedding.subtree.nodes.length;
  return part.path.length === 0 && !part.embeddings.some(holds);
}

/** The flags of the strings that are sure to be a time or a date with this spelling. */
function timeFlags(spelling: Spelling): number {
  const isRfc3339 = hasFormat(spelling, 'rfc3339');
  if (spelling.type === 'date') return isRfc3339 ? SlotFlag.Date : 0;
  if (!hasFormat(spelling, 'sql')) return isRfc3339 ? SlotFlag.Time : 0;
  const isUtc = (spelling.zone ?? 'UTC') === 'UTC';
  return SlotFlag.Time | SlotFlag.SpacedTime | (isUtc ? SlotFlag.LocalTime : 0);
}

/** For the coarsest epoch format of a spelling, how many nanoseconds its unit has. */
function nanosPerUnit(spelling: Spelling): number | undefined {
  if (hasFormat(spelling, 'epochDays')) return SECONDS_PER_DAY * 1e9;
  const powers = epochUnits(spelling).map((unit) => EPOCH_UNITS[unit]);
  return powers.length === 0 ? undefined : 10 ** Math.max(...powers);
}

export class SlotCode {
  readonly #builder: FunctionBuilder;
  readonly #slots: Code;
  readonly #numbers: Code;
  readonly #record: Code;

  constructor(builder: FunctionBuilder, record: FastRecord) {
    this.#builder = builder;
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

  is(slot: number, kind: number): Code {
    return js`(${this.#word(slot, KIND)} === ${kind})`;
  }

  #hasFlag(slot: number, flags: number): Code {
    return js`((${this.#word(slot, FLAGS)} & ${flags}) !== 0)`;
  }

  /** Generates the same test as `RecordInputs.isPlainlyAbsent`. */
  plainlyAbsent({ slot, declaredParents }: BoundField): Code {
    let test = js`!${this.present(slot)}`;
    for (const parent of declaredParents) {
      const mayBeAbsent = parent.declared!.mayLackValue
        ? js`!${this.present(parent.slot)}`
        : js`false`;
      test = js`${test} && (${this.is(parent.slot, Kind.Map)} || ${mayBeAbsent})`;
    }
    return js`(${test})`;
  }

  /**
   * Generates a test that is true only if the value has one of the spellings. The test can be false
   * for a valid value that is written in a rare form.
   */
  isKnownToBe(slot: number, spelling: Spelling): Code {
    const { type, fromString, formats } = spelling;
    switch (type) {
      case 'string': {
        if (formats === undefined) return this.is(slot, Kind.String);
        const fits = this.#builder.constant((text: string) => fitsStringFormats(text, formats));
        return js`(${this.is(slot, Kind.String)} && ${fits}(${this.string(slot)}))`;
      }
      case 'int':
        return this.#hasFlag(slot, SlotFlag.Whole | (fromString ? SlotFlag.QuotedWhole : 0));
      case 'double':
      case 'decimal': {
        const isNumber = js`(${this.is(slot, Kind.Number)} && !${this.#hasFlag(slot, SlotFlag.Huge)})`;
        if (!fromString || hasFormat(spelling, 'base64')) return isNumber;
        return js`(${isNumber} || ${this.#hasFlag(slot, SlotFlag.QuotedNumber)})`;
      }
      case 'bool':
        return js`(${this.is(slot, Kind.True)} || ${this.is(slot, Kind.False)})`;
      case 'timestamp':
      case 'date':
        return this.#isTime(slot, spelling);
      default:
        return this.is(slot, type === 'list' ? Kind.List : Kind.Map);
    }
  }

  #isTime(slot: number, spelling: Spelling): Code {
    const isText = this.#hasFlag(slot, timeFlags(spelling));
    const unit = nanosPerUnit(spelling);
    if (unit === undefined) return isText;
    const number = this.number(slot);
    const latest = this.#builder.constant((LAST_PLAIN_SECOND * 1e9) / unit);
    const isEpoch = js`${this.#hasFlag(slot, SlotFlag.Whole)} && ${number} >= 0 && ${number} < ${latest}`;
    return js`(${isText} || (${isEpoch}))`;
  }

  /** Generates reads of the seconds and nanoseconds of a value that `isKnownToBe` a time or a date. */
  time(slot: number, spelling: Spelling): [Code, Code] {
    const [number, nanos] = [this.number(slot), js`${this.#numbers}[${slot * 2 + 1}]`];
    const unit = nanosPerUnit(spelling);
    if (unit === undefined) return [number, nanos];
    const isText = this.is(slot, Kind.String);
    if (unit >= 1e9) {
      return [
        js`(${isText} ? ${number} : ${number} * ${unit / 1e9})`,
        js`(${isText} ? ${nanos} : 0)`,
      ];
    }
    const rest = js`(${number} % ${1e9 / unit})`;
    return [
      js`(${isText} ? ${number} : (${number} - ${rest}) / ${1e9 / unit})`,
      js`(${isText} ? ${nanos} : ${rest} * ${unit})`,
    ];
  }

  bool(slot: number): Code {
    return this.is(slot, Kind.True);
  }

  /** Generates a read of a number. It gives NaN for one that only `slowNumber` can convert. */
  number(slot: number): Code {
    return js`${this.#numbers}[${slot * 2}]`;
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
