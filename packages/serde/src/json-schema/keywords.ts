/** Reads the keywords of one schema, and checks that their values are of the right kind. */
import { SchemaError } from '../schema.ts';
import { charge } from './budget.ts';
import type { Documents, Location } from './documents.ts';
import { isOnlyRef, keywordOf } from './drafts.ts';
import { compare, type ExactNumber } from './exact-numbers.ts';
import { canonicalText, isObject, keysOf, type Json, type JsonObject } from './json-value.ts';
import type { Pattern } from './patterns/pattern.ts';
import { BOUNDS, COUNTS, TYPE_NAMES, type Subschema, type TypeName } from './subschema.ts';

/** What the keywords need from the graph that they become part of. */
export interface Surroundings {
  readonly documents: Documents;
  subschema(location: Location): Subschema;
  /** Counts a subschema that the schema implies, but does not spell out. */
  implied(subschema: Subschema): Subschema;
  target(ref: string, isDynamic: boolean): Subschema | undefined;
  pattern(source: string, place: string): Pattern;
}

const MAX_PLACE_LENGTH = 300;

export function errorAt(place: string, problem: string): SchemaError {
  const shown = place.length > MAX_PLACE_LENGTH ? `…${place.slice(-MAX_PLACE_LENGTH)}` : place;
  return new SchemaError(`${shown} ${problem}`);
}

const isString = (value: Json): value is string => typeof value === 'string';
const isNumber = (value: Json): value is number => typeof value === 'number';
const isBoolean = (value: Json): value is boolean => typeof value === 'boolean';
const isList = (value: Json): value is Json[] => Array.isArray(value);
const isCount = (value: Json): value is number => Number.isInteger(value) && Number(value) >= 0;
const isNames = (value: Json): value is string[] => isList(value) && value.every(isString);
const isTypeName = (value: Json): value is TypeName => TYPE_NAMES.includes(value as TypeName);
const isTypes = (value: Json): value is TypeName | TypeName[] => [value].flat().every(isTypeName);

export function readKeywords(location: Location, around: Surroundings): Subschema {
  const { json, place } = location;
  if (isBoolean(json)) return json ? {} : { type: [] };
  if (!isObject(json)) throw errorAt(place, 'must be a schema: an object, true or false');
  return new KeywordReader(json, location, around).read();
}

class KeywordReader {
  readonly #json: JsonObject;
  readonly #location: Location;
  readonly #around: Surroundings;

  constructor(json: JsonObject, location: Location, around: Surroundings) {
    this.#json = json;
    this.#location = location;
    this.#around = around;
  }

  /** The result has only the keywords that the schema uses. */
  read(): Subschema {
    const targets = ['$ref', '$recursiveRef', '$dynamicRef'].flatMap((ref) => this.#target(ref));
    if (isOnlyRef(this.#json, this.#location.resource.draft)) return { allOf: targets };
    const allOf = [...targets, ...(this.#schemas('allOf') ?? []), ...this.#dependencies()];
    const all: Subschema = {
      allOf: allOf.length > 0 ? allOf : undefined,
      anyOf: this.#schemas('anyOf'),
      oneOf: this.#schemas('oneOf'),
      not: this.#schema('not'),
      ...this.#condition(),
      ...this.#values(),
      ...this.#numbers(),
      ...this.#arrays(),
      ...this.#objects(),
    };
    for (const count of COUNTS) all[count] = this.#get(count, isCount, 'a whole number from 0 up');
    return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
  }

  #condition(): Subschema {
    const condition = this.#schema('if');
    if (condition === undefined) return {};
    return { if: condition, ifTrue: this.#schema('then'), ifFalse: this.#schema('else') };
  }

  #values(): Subschema {
    const { numbers } = this.#around.documents;
    const type = this.#get('type', isTypes, `one of ${TYPE_NAMES.join(', ')}, or a list of them`);
    const constant = this.#raw('const');
    const pattern = this.#get('pattern', isString, 'a string');
    const format = this.#raw('format');
    return {
      type: type && [...new Set([type].flat())],
      enum: this.#get('enum', isList, 'a list')?.map((value) => canonicalText(value, numbers)),
      const: constant === undefined ? undefined : canonicalText(constant, numbers),
      pattern: pattern ? this.#around.pattern(pattern, this.#at('pattern').place) : undefined,
      format: typeof format === 'string' ? format : undefined,
    };
  }

  #numbers(): Subschema {
    const read: Subschema = { multipleOf: this.#number('multipleOf') };
    if (read.multipleOf !== undefined && compare(read.multipleOf, 0) <= 0) {
      throw errorAt(this.#at('multipleOf').place, 'must be greater than 0');
    }
    for (const bound of BOUNDS) {
      const isFlag = bound.startsWith('exclusive') && typeof this.#raw(bound) === 'boolean';
      if (!isFlag) read[bound] = this.#number(bound);
    }
    // Draft-04's spelling, which schemas with no $schema often keep.
    if (this.#raw('exclusiveMinimum') === true) read.exclusiveMinimum = read.minimum;
    if (this.#raw('exclusiveMaximum') === true) read.exclusiveMaximum = read.maximum;
    return read;
  }

  #arrays(): Subschema {
    const { draft } = this.#location.resource;
    const isTuple = draft < 2020 && Array.isArray(this.#raw('items'));
    const contains = this.#schema('contains');
    return {
      prefixItems: this.#schemas(isTuple ? 'items' : 'prefixItems'),
      items: this.#schema(isTuple ? 'additionalItems' : 'items'),
      contains,
      containsEvaluates: contains && draft >= 2020,
      uniqueItems: this.#get('uniqueItems', isBoolean, 'true or false') || undefined,
      unevaluatedItems: this.#schema('unevaluatedItems'),
    };
  }

  #objects(): Subschema {
    const around = this.#around;
    const properties = this.#named('properties');
    return {
      required: this.#get('required', isNames, 'a list of names'),
      properties: properties && new Map(properties.map(([key, at]) => [key, around.subschema(at)])),
      patternProperties: this.#named('patternProperties')?.map(([source, at]) => [
        around.pattern(source, at.place),
        around.subschema(at),
      ]),
      additionalProperties: this.#schema('additionalProperties'),
      propertyNames: this.#schema('propertyNames'),
      unevaluatedProperties: this.#schema('unevaluatedProperties'),
    };
  }

  #dependencies(): Subschema[] {
    const around = this.#around;
    const keywords = ['dependencies', 'dependentRequired', 'dependentSchemas'];
    return keywords
      .flatMap((keyword) => this.#named(keyword) ?? [])
      .map(([name, at]) =>
        around.implied({
          if: around.implied({ type: ['object'], required: [name] }),
          ifTrue: isNames(at.json) ? around.implied({ required: at.json }) : around.subschema(at),
        }),
      );
  }

  #target(keyword: string): Subschema[] {
    const ref = this.#get(keyword, isString, 'a string');
    if (ref === undefined) return [];
    const target = this.#around.target(ref, keyword !== '$ref');
    if (target !== undefined) return [target];
    const shown = JSON.stringify(ref.slice(0, MAX_PLACE_LENGTH));
    const problem = `names ${shown}, which is neither in the schema nor among its references`;
    throw errorAt(this.#at(keyword).place, problem);
  }

  #raw(keyword: string): Json | undefined {
    return keywordOf(this.#json, keyword, this.#location.resource.draft);
  }

  #at(keyword: string): Location {
    return this.#around.documents.child(this.#location, keyword)!;
  }

  #get<T extends Json>(keyword: string, is: (value: Json) => value is T, wanted: string) {
    const value = this.#raw(keyword);
    if (Array.isArray(value)) charge(5 * value.length);
    if (value === undefined || is(value)) return value;
    throw errorAt(this.#at(keyword).place, `must be ${wanted}`);
  }

  #number(keyword: string): ExactNumber | undefined {
    const parsed = this.#get(keyword, isNumber, 'a number');
    return parsed === undefined ? undefined : this.#around.documents.numbers.exact(parsed);
  }

  #schema(keyword: string): Subschema | undefined {
    return this.#raw(keyword) === undefined ? undefined : this.#around.subschema(this.#at(keyword));
  }

  #schemas(keyword: string): Subschema[] | undefined {
    const { documents } = this.#around;
    const list = this.#get(keyword, isList, 'a list of schemas');
    return list?.map((_, index) =>
      this.#around.subschema(documents.child(this.#at(keyword), index)!),
    );
  }

  #named(keyword: string): [string, Location][] | undefined {
    const { documents } = this.#around;
    const map = this.#get(keyword, isObject, 'an object');
    return map && keysOf(map).map((key) => [key, documents.child(this.#at(keyword), key)!]);
  }
}
