/**
 * The alternatives of a long `oneOf` or `anyOf` mostly have a tag: each is a constant, or has a
 * constant property such as an event's `type`. A value need only be tried against its own tag's.
 */
import { charge } from '../budget.ts';
import type { LongNumbers } from '../exact-numbers.ts';
import { canonicalText, isObject, type Json } from '../json-value.ts';
import type { Subschema } from '../subschema.ts';
import type { Check, ChecksOf } from './check.ts';

/** How far to look through `$ref`s and `allOf`s. */
const MAX_PARTS = 8;
/** Fewer are as quickly tried one by one. */
const MIN_ALTERNATIVES = 4;
const MAX_PLACES_TRIED = 4;
const MAX_TAG_LENGTH = 256;

/** The name of a property, or undefined for the value itself. */
type Place = string | undefined;

/** A subschema, and some of those that its values must fit too. */
function partsOf(subschema: Subschema): Subschema[] {
  charge(30);
  const parts = [subschema];
  for (const { allOf = [] } of parts) parts.push(...allOf.slice(0, MAX_PARTS - parts.length));
  return parts;
}

function constantOf(subschema: Subschema): string | undefined {
  return partsOf(subschema)
    .map((part) => (part.enum?.length === 1 ? part.enum[0] : part.const))
    .find((text) => text !== undefined && text.length <= MAX_TAG_LENGTH);
}

function tagOf(alternative: Subschema, place: Place): string | undefined {
  if (place === undefined) return constantOf(alternative);
  return partsOf(alternative)
    .map(({ properties }) => properties?.get(place))
    .map((property) => property && constantOf(property))
    .find((text) => text !== undefined);
}

/** The place whose tags tell the most alternatives apart, if there is one. */
function findTags(alternatives: Subschema[]) {
  // The first and the last alternative are often null, or a catch-all.
  const sample = alternatives[alternatives.length >> 1] ?? {};
  const names = partsOf(sample).flatMap(({ properties }) => [...(properties?.keys() ?? [])]);
  const places = [undefined, ...names].filter((place) => tagOf(sample, place) !== undefined);
  return places
    .slice(0, MAX_PLACES_TRIED)
    .map((place) => ({ place, tags: alternatives.map((one) => tagOf(one, place)) }))
    .sort((first, second) => new Set(second.tags).size - new Set(first.tags).size)
    .at(0);
}

/** Gives a function from a value to the checks of the alternatives that it may fit. */
export function candidatesAmong(
  alternatives: Subschema[],
  checksOf: ChecksOf,
): (value: Json, numbers: LongNumbers) => (readonly Check[])[] {
  const all = alternatives.map(checksOf);
  const found = all.length >= MIN_ALTERNATIVES ? findTags(alternatives) : undefined;
  if (found === undefined) return () => all;

  const { place, tags } = found;
  const byTag = Map.groupBy(all, (_, index) => tags[index]);
  const untagged = byTag.get(undefined) ?? [];
  return (value, numbers) => {
    let tag = value;
    if (place !== undefined) {
      if (!isObject(value) || !Object.hasOwn(value, place)) return all;
      tag = value[place]!;
    }
    if (typeof tag === 'object') return all;
    const tagged = byTag.get(canonicalText(tag, numbers)) ?? [];
    charge(8 + (tagged.length + untagged.length) / 4);
    return [...tagged, ...untagged];
  };
}
