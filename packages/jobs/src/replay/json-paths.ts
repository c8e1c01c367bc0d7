/** Reads and changes one place in a value. A number steps into a list. */
import { ITEM, type Path } from '@kafka-gatekeeper/rules';
import { EditError, type Json } from '@kafka-gatekeeper/serde';

export type JsonPath = readonly (string | number)[];

/** A rule's path, whose steps may also name one item of a list. */
export type PathPattern = readonly (Path[number] | number)[];

/** Splits a key such as `items[2]` into the list's key and the index. */
export function withIndexSteps(path: Path): PathPattern {
  return path.flatMap((key): PathPattern => {
    const [, list, indexes] = (typeof key === 'string' && /^(.*?)((?:\[\d+\])+)$/.exec(key)) || [];
    if (indexes === undefined) return [key];
    return [...(list ? [list] : []), ...indexes.match(/\d+/g)!.map(Number)];
  });
}

/** The path under which a rule would declare the field. */
export function forEveryItem(pattern: PathPattern): Path {
  return pattern.map((step) => (typeof step === 'number' ? ITEM : step));
}

/** Narrows a path to the items that hold `place`, as far as the two go the same way. */
export function inItem([step, ...rest]: Path, [taken, ...further]: JsonPath): PathPattern {
  if (step === undefined) return [];
  const isSameWay = step === taken || (step === ITEM && typeof taken === 'number');
  return isSameWay ? [taken, ...inItem(rest, further)] : [step, ...rest];
}

/** The places that a pattern stands for. A list that is not there has no items. */
export function placesIn(value: Json | undefined, [step, ...rest]: PathPattern): JsonPath[] {
  if (step === undefined) return [[]];
  const items = step === ITEM && Array.isArray(value) ? [...value.keys()] : [];
  const steps = typeof step === 'object' ? items : [step];
  return steps.flatMap((each) =>
    placesIn(valueAt(value, [each]), rest).map((inner) => [each, ...inner]),
  );
}

export function valueAt(value: Json | undefined, [step, ...rest]: JsonPath): Json | undefined {
  if (step === undefined) return value;
  if (typeof step === 'number')
    return Array.isArray(value) ? valueAt(value[step], rest) : undefined;
  return value instanceof Map ? valueAt(value.get(step), rest) : undefined;
}

/** A copy of `outer` with `value` at the path, or with nothing there. Missing objects are made. */
export function withValueAt(
  outer: Json | undefined,
  path: JsonPath,
  value: Json | undefined,
): Json {
  const [step, ...rest] = path;
  const inner = rest.length === 0 ? value : withValueAt(valueAt(outer, [step!]), rest, value);
  if (typeof step === 'number') {
    if (!Array.isArray(outer) || step >= outer.length)
      throw new EditError(`there is no item ${step}`);
    return inner === undefined ? outer.toSpliced(step, 1) : outer.with(step, inner);
  }
  const object = outer ?? new Map<string, Json>();
  if (!(object instanceof Map)) throw new EditError(`what should hold ${step} is not an object`);
  const changed = new Map(object);
  if (inner === undefined) changed.delete(step!);
  else changed.set(step!, inner);
  return changed;
}
