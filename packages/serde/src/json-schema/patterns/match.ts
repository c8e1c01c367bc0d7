/** The state of one match: where it is, and the choices that it can go back to. */
import { charge, unitsLeft } from '../budget.ts';
import type { CharacterClass, Direction } from './character-class.ts';

const UNITS_PER_MATCH = 10;
const UNITS_PER_STEP = 2;
const UNITS_PER_ENTRY = 4;
/** Bounds the memory of one match. A long text may have one more for each character. */
const MAX_ENTRIES = 500_000;

/** Gives the step that comes next, or undefined if the text does not match this way. */
export type Step = (match: Match) => Step | undefined;

export const MATCHED: Step = () => undefined;
const FAIL: Step = () => undefined;

export class Match {
  readonly text: string;
  position = 0;
  /** What was noted with the choice that the match last went back to. */
  note = 0;
  /** Set once the match has spent its units or its memory. Its results then mean nothing. */
  hasGivenUp = false;
  readonly #registers: number[] = [];
  /** Entries of three: a choice's step, position and note, or null, a register and its old value. */
  readonly #trail: (Step | number | null)[] = [];
  readonly #givesUpAt: number;

  constructor(text: string, registerCount: number, units: number) {
    charge(UNITS_PER_MATCH + registerCount);
    this.text = text;
    for (let count = 0; count < registerCount; count++) this.#registers.push(0);
    this.#givesUpAt = unitsLeft() - units;
  }

  /** Whether the steps from `first` on match at `start`, which is the position afterwards. */
  reachesEnd(first: Step, start: number): boolean {
    const base = this.#trail.length;
    this.position = start;
    let step: Step | undefined = first;
    while (step !== undefined && step !== MATCHED) {
      charge(UNITS_PER_STEP);
      this.hasGivenUp ||= unitsLeft() < this.#givesUpAt;
      if (this.hasGivenUp) return false;
      step = step(this) ?? this.#goBack(base);
    }
    // A lookaround that has matched is never tried in another way. Its groups keep their text.
    for (let index = base; index < this.#trail.length; index += 3) {
      charge(1);
      if (this.#trail[index] !== null) this.#trail[index] = FAIL;
    }
    this.position = start;
    return step === MATCHED;
  }

  /** Goes on with `first`, and comes back to `otherwise` if that fails. */
  prefer(first: Step, otherwise: Step, note = 0): Step {
    this.#push(otherwise, this.position, note);
    return first;
  }

  get(register: number): number {
    return this.#registers[register]!;
  }

  set(register: number, value: number): void {
    this.#push(null, register, this.get(register));
    this.#registers[register] = value;
  }

  /** Moves past at most `most` characters of a class, and says how many there were. */
  take(characters: CharacterClass, most: number, direction: Direction): number {
    const end = direction === 1 ? this.text.length : 0;
    let count = 0;
    for (; count < most && this.position !== end; count++) {
      const width = this.widthAt(this.position, direction);
      const start = direction === 1 ? this.position : this.position - width;
      if (!characters.has(this.text.codePointAt(start)!)) break;
      this.position += direction * width;
    }
    charge(1 + count);
    return count;
  }

  /** How many places in the string the character after a position takes, or the one before it. */
  widthAt(position: number, direction: Direction): number {
    const pairStart = direction === 1 ? position : position - 2;
    if (pairStart < 0 || pairStart >= this.text.length) return 1;
    return this.text.codePointAt(pairStart)! > 0xffff ? 2 : 1;
  }

  #push(step: Step | null, first: number, second: number): void {
    charge(UNITS_PER_ENTRY);
    const entries = this.#trail.push(step, first, second) / 3;
    this.hasGivenUp ||= entries > MAX_ENTRIES + this.text.length;
  }

  #goBack(base: number): Step | undefined {
    const trail = this.#trail;
    while (trail.length > base) {
      const second = trail.pop() as number;
      const first = trail.pop() as number;
      const step = trail.pop() as Step | null;
      if (step !== null) {
        this.position = first;
        this.note = second;
        return step;
      }
      this.#registers[first] = second;
    }
    return undefined;
  }
}
