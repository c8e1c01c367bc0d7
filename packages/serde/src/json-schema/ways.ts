/** Multiplies out `allOf`, `anyOf` and `oneOf` into the ways in which a value can fit a schema. */
import { Decimal } from 'decimal.js';
import { TYPE_NAMES, type Subschema, type TypeName } from './subschema.ts';

/** Subschemas that a value fits all at once. */
export type Way = readonly Subschema[];

/** Stands in a way for what was too large to multiply out. It allows anything. */
export const LEFT_OUT: Subschema = {};

const MAX_WAYS = 256;
const MAX_WAY_LENGTH = 128;
const MAX_DEPTH = 64;
/** For all shapes of one schema. Past it, a value that has not been looked at yet may be anything. */
const MAX_STEPS = 2_000_000;

const TYPES_BY_FIRST_CHARACTER: Record<string, TypeName> = {
  n: 'null',
  t: 'boolean',
  f: 'boolean',
  '"': 'string',
  '[': 'array',
  '{': 'object',
};

function typeOfText(json: string): TypeName {
  return (
    TYPES_BY_FIRST_CHARACTER[json[0]!] ?? (new Decimal(json).isInteger() ? 'integer' : 'number')
  );
}

/** Every integer is a number, so `number` always comes with `integer`. */
function ownTypes({ type = [...TYPE_NAMES], enum: listed, const: only }: Subschema): TypeName[] {
  const named = type.includes('number') ? [...type, 'integer' as const] : type;
  const values = only === undefined ? listed : [only];
  const ofValues = values && new Set(values.map(typeOfText));
  return named.filter((name) => ofValues?.has(name) ?? true);
}

export class Ways {
  readonly #ways = new Map<Subschema, Way[]>();
  readonly #types = new Map<Subschema, TypeName[]>();
  readonly #ids = new Map<Subschema, number>();
  #steps = 0;

  /** Counts the work of looking at some ways, and says whether it may be done. */
  canAfford(ways: readonly Way[]): boolean {
    if (this.#steps <= MAX_STEPS) for (const way of ways) this.#steps += 4 + way.length;
    return this.#steps <= MAX_STEPS;
  }

  /** The same for the work of going through their enums. */
  canAffordEnums(ways: readonly Way[]): boolean {
    for (const subschema of ways.flat()) this.#steps += subschema.enum?.length ?? 0;
    return this.canAfford(ways);
  }

  /** The ways to fit all of these subschemas. */
  ofAll(subschemas: readonly Subschema[], depth = 0): Way[] {
    return subschemas.reduce<Way[]>((ways, next) => this.#both(ways, this.#of(next, depth)), [[]]);
  }

  /** The ways to fit any one of several things. */
  either(choices: Way[][]): Way[] {
    if (!choices.every((ways) => this.canAfford(ways))) return [[LEFT_OUT]];
    const distinct = new Map(choices.flat().map((way) => [this.#keyOf(way), way]));
    return distinct.size > MAX_WAYS ? [[LEFT_OUT]] : [...distinct.values()];
  }

  typesOf(way: Way): TypeName[] {
    return TYPE_NAMES.filter((name) => way.every((one) => this.#typesOfOne(one).includes(name)));
  }

  /** The same text for the same ways, in any order. */
  keyOf(ways: Way[]): string {
    return JSON.stringify(ways.map((way) => this.#keyOf(way)).sort());
  }

  #keyOf(way: Way): string {
    for (const one of way) if (!this.#ids.has(one)) this.#ids.set(one, this.#ids.size);
    return way
      .map((one) => this.#ids.get(one)!)
      .sort((a, b) => a - b)
      .join();
  }

  #typesOfOne(subschema: Subschema): TypeName[] {
    if (!this.#types.has(subschema)) this.#types.set(subschema, ownTypes(subschema));
    return this.#types.get(subschema)!;
  }

  #of(subschema: Subschema, depth: number): Way[] {
    const known = this.#ways.get(subschema);
    if (known) return known;
    if (depth > MAX_DEPTH) return [[LEFT_OUT]];
    // A loop of `$ref`s finds this.
    this.#ways.set(subschema, [[LEFT_OUT]]);
    const { allOf = [], anyOf, oneOf, ...own } = subschema;
    // Leaving out a bare `$ref` gives all uses of its target the same ways.
    const first = Object.keys(own).length === 0 ? [] : [subschema];
    let ways = this.#both([first], this.ofAll(allOf, depth + 1));
    for (const alternatives of [anyOf, oneOf]) {
      const choices = alternatives?.map((alternative) => this.#of(alternative, depth + 1));
      if (choices) ways = this.#both(ways, this.either(choices));
    }
    this.#ways.set(subschema, ways);
    return ways;
  }

  #both(left: Way[], right: Way[]): Way[] {
    if (!this.canAfford(left) || !this.canAfford(right)) return [[LEFT_OUT]];
    const longest = (ways: Way[]): number => Math.max(0, ...ways.map(({ length }) => length));
    const isTooLarge =
      left.length * right.length > MAX_WAYS || longest(left) + longest(right) > MAX_WAY_LENGTH;
    if (isTooLarge && left.every((way) => way.includes(LEFT_OUT))) return left;
    return left
      .flatMap((first) =>
        (isTooLarge ? [[LEFT_OUT]] : right).map((second) => [...first, ...second]),
      )
      .map((way) => [...new Set(way)])
      .filter((way) => this.typesOf(way).length > 0);
  }
}
