/** Reads and changes one place in a value. A number steps into a list. */
import { EditError, type Json } from '@kafka-gatekeeper/serde';

export type JsonPath = readonly (string | number)[];

/** Splits a key such as `items[2]` into the list's key and the index. */
export function withIndexSteps(keys: readonly string[]): JsonPath {
  return keys.flatMap((key) => {
    const [, list, indexes] = /^(.*?)((?:\[\d+\])+)$/.exec(key) ?? [];
    if (indexes === undefined) return [key];
    return [...(list ? [list] : []), ...indexes.match(/\d+/g)!.map(Number)];
  });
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
