/** The way from the top of a record to one of its fields. */

/** The step into each item of a list, written `[]`. */
export const ITEM = { step: 'item' } as const;
/** The first step of a path into the record's key. Any other path starts at the value. */
export const KEY = { step: 'key' } as const;

export type Step = string | typeof ITEM | typeof KEY;
export type Path = readonly Step[];

const ENDS_IN_ITEM = /(?<!\\)\[\*?\]$/;

function splitStep(text: string): Step[] {
  if (!ENDS_IN_ITEM.test(text)) return [text.replace(/\\(\.|\[\*?\])/g, '$1')];
  const list = text.replace(ENDS_IN_ITEM, '');
  return list === '' ? [ITEM] : [...splitStep(list), ITEM];
}

/**
 * Splits a field's name into steps. A dot separates keys, and `[]` or `[*]` steps into a list. After
 * a backslash, each of them is part of a key.
 */
export function splitPath(name: string): Path {
  return name.split(/(?<!\\)\./).flatMap(splitStep);
}

export function joinPath(path: Path): string {
  const texts = path.map((step, index) => {
    if (typeof step !== 'string') return step === ITEM ? '[]' : 'kafka.key';
    return `${index > 0 ? '.' : ''}${step.replace(/\.|\[\*?\]/g, '\\$&')}`;
  });
  return texts.join('');
}

/** Turns a name such as `items[].price` into that of one item's field, such as `items[2].price`. */
export function withIndexes(name: string, indexes: readonly number[]): string {
  if (indexes.length === 0) return name;
  let next = 0;
  return name.replace(/(?<!\\)\[\*?\](?=$|[.[])/g, () => `[${indexes[next++] ?? ''}]`);
}

/**
 * A step such as `items[0]` names a key that is spelt so, though its author may have meant an item.
 * For each such step, gives the path of the list that it would then be in.
 */
export function listsIndexedIn(path: Path): Path[] {
  return path.flatMap((step, index) => {
    const list = typeof step === 'string' ? /^(.+?)(\[-?\d+\])+$/.exec(step)?.[1] : undefined;
    return list === undefined ? [] : [[...path.slice(0, index), list]];
  });
}

export function pathKey(path: Path): string {
  return JSON.stringify(path);
}

/** Whether the inner path is the outer one, or goes on from it. */
export function isWithin(inner: Path, outer: Path): boolean {
  return outer.every((step, index) => inner[index] === step);
}

export function isInValue(path: Path): boolean {
  return path[0] !== KEY;
}

/**
 * The path of the part of the record that holds a field: the innermost list item, or else the key,
 * or else the value.
 */
export function partOf(path: Path): Path {
  return path.slice(0, path.findLastIndex((step) => typeof step !== 'string') + 1);
}

/** The keys that lead to a field from its part of the record. */
export function keysInPart(path: Path): string[] {
  return path.slice(partOf(path).length) as string[];
}
