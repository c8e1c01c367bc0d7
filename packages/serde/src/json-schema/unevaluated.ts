/**
 * `unevaluatedProperties` and `unevaluatedItems`, which apply to what no other keyword looked at.
 * Ajv's own versions count what a failed `if` saw, and take a key such as `toString` as evaluated.
 */
import { charge } from './budget.ts';
import type { Json, JsonObject } from './json-value.ts';
import type { Subschema } from './subschema.ts';

export type Fits = (subschema: Subschema, value: Json) => boolean;

/** All the subschemas that the functions below may pass to `fits`. */
export function triedByUnevaluated(all: readonly Subschema[]): Subschema[] {
  if (!all.some((one) => one.unevaluatedItems ?? one.unevaluatedProperties)) return [];
  return all
    .flatMap((one) => [
      ...(one.anyOf ?? []),
      ...(one.oneOf ?? []),
      one.if,
      one.contains,
      one.unevaluatedItems,
      one.unevaluatedProperties,
    ])
    .filter((tried) => tried !== undefined);
}

/** The subschemas that a value fits in place, given that it fits `root`. */
function appliedTo(value: Json, root: Subschema, fits: Fits): Set<Subschema> {
  const applied = new Set([root]);
  for (const subschema of applied) {
    const { allOf = [], anyOf = [], oneOf = [], ifTrue, ifFalse } = subschema;
    const fitting = [...anyOf, ...oneOf].filter((alternative) => fits(alternative, value));
    const outcome =
      subschema.if && (fits(subschema.if, value) ? [subschema.if, ifTrue] : [ifFalse]);
    charge(8 + allOf.length);
    for (const next of [...allOf, ...fitting, ...(outcome ?? [])]) if (next) applied.add(next);
  }
  return applied;
}

export function restOfPropertiesFits(root: Subschema, object: JsonObject, fits: Fits): boolean {
  let keys = Object.keys(object);
  for (const subschema of appliedTo(object, root, fits)) {
    const { properties, patternProperties = [] } = subschema;
    charge(4 * keys.length);
    if (subschema.additionalProperties) return true;
    if (subschema.unevaluatedProperties && subschema !== root) return true;
    keys = keys.filter(
      (key) => !properties?.has(key) && !patternProperties.some(([pattern]) => pattern.test(key)),
    );
  }
  return keys.every((key) => fits(root.unevaluatedProperties!, object[key]!));
}

export function restOfItemsFits(root: Subschema, items: Json[], fits: Fits): boolean {
  const wanted: Subschema[] = [];
  let prefixLength = 0;
  for (const subschema of appliedTo(items, root, fits)) {
    if (subschema.items || (subschema.unevaluatedItems && subschema !== root)) return true;
    prefixLength = Math.max(prefixLength, subschema.prefixItems?.length ?? 0);
    if (subschema.containsEvaluates) wanted.push(subschema.contains!);
  }
  wanted.push(root.unevaluatedItems!);
  return items.every(
    (item, index) => index < prefixLength || wanted.some((subschema) => fits(subschema, item)),
  );
}
