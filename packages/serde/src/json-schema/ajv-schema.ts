/**
 * Writes a graph of subschemas as schemas for Ajv, which compiles each into one function. Ajv never
 * sees the user's schema, so no vendor's keyword, such as `$async` or `nullable`, can steer it.
 */
import type { SchemaObject } from 'ajv';
import type { Hook } from './ajv.ts';
import { charge } from './budget.ts';
import { isObject, type Json } from './json-value.ts';
import type { Pattern } from './patterns/pattern.ts';
import type { Subschema } from './subschema.ts';

type Written = SchemaObject | boolean;

export interface HookMakers {
  /** Checks a value against a subschema that has a function of its own. */
  call(subschema: Subschema): Hook;
  assert(subschema: Subschema): Hook | undefined;
}

/** Ajv's code repeats the whole path for each keyword, so a long path starts a new function. */
const MAX_PATH_LENGTH = 200;
const KEYWORD_LENGTH = 20;
/** Compiling a function takes more than linear time, so long lists are split among several. */
const GROUP_SIZE = 64;
const MAX_FUNCTION_SIZE = 200;
const SIZES = ['minItems', 'maxItems', 'minProperties', 'maxProperties'] as const;

/** Ajv skips a property of this name. */
const PROTO = '__proto__';
const PROTO_PATTERN: Pattern = { re2: undefined, test: (key) => key === PROTO };

function groupsOf<T>(items: T[]): T[][] {
  return Array.from({ length: Math.ceil(items.length / GROUP_SIZE) }, (_, group) =>
    items.slice(group * GROUP_SIZE, (group + 1) * GROUP_SIZE),
  );
}

function inGroups(keyword: 'allOf' | 'anyOf', members: Subschema[] = []): Subschema[] {
  if (members.length <= GROUP_SIZE) return members;
  return groupsOf(members).map((group) => ({ [keyword]: group, isTarget: true }));
}

function condition(test: Written, ifTrue: Written = true, ifFalse: Written = true): Written {
  // oxlint-disable-next-line unicorn/no-thenable -- This is JSON Schema's keyword.
  return { if: test, then: ifTrue, else: ifFalse };
}

/**
 * Ajv skips `contains` beside a `prefixItems` that is longer than the array, so it stands alone.
 * Without a maximum, Ajv gives an empty array the result of the array before it.
 */
function containing(item: Written, subschema: Subschema): Written {
  const { minContains = 1, maxContains = Number.MAX_SAFE_INTEGER } = subschema;
  // `not` drops its errors, which would otherwise pile up for each item.
  return { contains: { not: { not: item } }, minContains, maxContains };
}

/** Looks through one `$ref`, which is enough for what Confluent's Java serializer writes. */
function refusesNull(subschema: Subschema): boolean {
  return [subschema, ...(subschema.allOf ?? [])].some(
    ({ type }) => type?.includes('null') === false,
  );
}

/** If the alternatives are null and one other, this is the other. */
function besideNull(alternatives: Subschema[] | undefined): Subschema | undefined {
  const isNull = (one: Subschema): boolean =>
    one.type?.join() === 'null' && Object.keys(one).length === 1;
  if (alternatives?.length !== 2 || !alternatives.some(isNull)) return undefined;
  return alternatives.find(refusesNull);
}

function unitsToScan(value: Json, scansKeys: boolean, scansItems: boolean): number {
  if (Array.isArray(value)) return scansItems ? value.length : 0;
  if (!scansKeys || !isObject(value)) return 0;
  let units = 0;
  for (const key of Object.keys(value)) units += 16 + key.length;
  return units;
}

/** Charges for the work that Ajv does for a subschema, without the subschemas inside it. */
function meterFor(subschema: Subschema): Hook | undefined {
  const { allOf, anyOf, oneOf, prefixItems, required, properties } = subschema;
  const singles = [subschema.not, subschema.if].filter((single) => single !== undefined);
  const tried = singles.length + (anyOf?.length ?? 0) + (oneOf?.length ?? 0);
  const listed = (allOf?.length ?? 0) + (prefixItems?.length ?? 0) + (required?.length ?? 0);
  const units = 4 * tried + listed + Math.min(properties?.size ?? 0, GROUP_SIZE) / 2;
  const { additionalProperties, patternProperties, propertyNames, minProperties } = subschema;
  const keyKeywords = [additionalProperties, patternProperties, propertyNames, minProperties];
  const scansKeys = [...keyKeywords, subschema.maxProperties].some((one) => one !== undefined);
  const scansItems = (subschema.items ?? subschema.contains) !== undefined;
  if (units === 0 && !scansKeys && !scansItems) return undefined;
  return (value) => {
    charge(1 + units + unitsToScan(value, scansKeys, scansItems));
    return undefined;
  };
}

export class AjvSchemaWriter {
  readonly hooks: Hook[] = [];
  readonly patterns: Pattern[] = [];
  readonly #makers: HookMakers;
  /** The subschemas that get a function of their own. */
  readonly #called = new Set<Subschema>();
  /** How many subschemas the function that is being written has so far. */
  #functionSize = 0;

  constructor(makers: HookMakers) {
    this.#makers = makers;
  }

  /** Each of `entries` gets a function, and so does each subschema that one of them calls. */
  *writeFunctions(entries: Subschema[]): Generator<[Subschema, Written]> {
    for (const entry of entries) this.#called.add(entry);
    for (const subschema of this.#called) {
      this.#functionSize = 0;
      yield [subschema, this.#write(subschema, 0)];
    }
  }

  #index(hook: Hook | undefined): number | undefined {
    return hook && this.hooks.push(hook) - 1;
  }

  #call(subschema: Subschema): Written {
    this.#called.add(subschema);
    return { firstHook: this.#index(this.#makers.call(subschema)) };
  }

  #inline(subschema: Subschema, pathLength: number): Written {
    const isCalled = subschema.isTarget || this.#called.has(subschema);
    const hasRoom = ++this.#functionSize <= MAX_FUNCTION_SIZE && pathLength <= MAX_PATH_LENGTH;
    return hasRoom && !isCalled ? this.#write(subschema, pathLength) : this.#call(subschema);
  }

  #write(subschema: Subschema, pathLength: number): Written {
    if (subschema.type?.length === 0) return false;
    const inner = (child: Subschema | undefined): Written | undefined =>
      child && this.#inline(child, pathLength + KEYWORD_LENGTH);
    const all = (children: Subschema[] = []): Written[] => children.map((child) => inner(child)!);

    const written: SchemaObject = {
      type: subschema.type,
      firstHook: this.#index(meterFor(subschema)),
      lastHook: this.#index(this.#makers.assert(subschema)),
      required: subschema.required,
      not: inner(subschema.not),
      items: inner(subschema.items),
      propertyNames: inner(subschema.propertyNames),
    };
    for (const size of SIZES) written[size] = subschema[size];
    if (subschema.prefixItems?.length) written.prefixItems = all(subschema.prefixItems);

    const allOf = all(inGroups('allOf', subschema.allOf));
    if (subschema.contains) allOf.push(containing(inner(subschema.contains)!, subschema));
    if (subschema.if) {
      const { ifTrue, ifFalse } = subschema;
      allOf.push(condition(inner(subschema.if)!, inner(ifTrue), inner(ifFalse)));
    }
    for (const keyword of ['anyOf', 'oneOf'] as const) {
      const alternatives = subschema[keyword];
      const other = besideNull(alternatives);
      // The fault of a nullable value then says what is wrong inside it.
      if (other) allOf.push(condition({ type: 'null' }, true, inner(other)));
      else if (alternatives) {
        written[keyword] = all(
          keyword === 'anyOf' ? inGroups(keyword, alternatives) : alternatives,
        );
      }
    }
    allOf.push(...this.#writeProperties(subschema, written, pathLength + KEYWORD_LENGTH));
    if (allOf.length > 0) written.allOf = allOf;
    return Object.fromEntries(Object.entries(written).filter(([, value]) => value !== undefined));
  }

  /** Returns further schemas that the value must fit. */
  #writeProperties(subschema: Subschema, written: SchemaObject, pathLength: number): Written[] {
    const { properties = new Map<string, Subschema>(), additionalProperties } = subschema;
    // Each failed alternative would copy the record's key, which may be long. A call copies it once.
    const underAnyKey = (child: Subschema): Written =>
      Object.keys(child).every((keyword) => keyword === 'type')
        ? this.#write(child, pathLength)
        : this.#call(child);
    const byPattern = [...(subschema.patternProperties ?? [])];
    if (properties.has(PROTO)) byPattern.push([PROTO_PATTERN, properties.get(PROTO)!]);
    if (byPattern.length > 0) {
      written.patternProperties = Object.fromEntries(
        byPattern.map(([pattern, child]) => [this.patterns.push(pattern) - 1, underAnyKey(child)]),
      );
    }
    written.additionalProperties = additionalProperties && underAnyKey(additionalProperties);

    const named = [...properties].filter(([name]) => name !== PROTO);
    const isGrouped = named.length > GROUP_SIZE;
    written.properties = Object.fromEntries(
      named.map(([name, child]) => [
        name,
        isGrouped || this.#inline(child, pathLength + name.length),
      ]),
    );
    return isGrouped
      ? groupsOf(named).map((group) => this.#call({ properties: new Map(group) }))
      : [];
  }
}
