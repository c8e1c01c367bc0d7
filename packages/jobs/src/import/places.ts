/** Chooses the places of a schema that become a rule's fields. */
import { isDeepStrictEqual } from 'node:util';
import { fieldPath } from '@kafka-gatekeeper/crds';
import { ITEM, joinPath, listsIndexedIn, MAX_PATH_STEPS, splitPath } from '@kafka-gatekeeper/rules';
import type { Path } from '@kafka-gatekeeper/rules';
import type { Constraint, JsonShape, Shape } from '@kafka-gatekeeper/serde';
import { chooseType, type TypeChoice } from './field-type.ts';
import type { Notes } from './notes.ts';

export const MAX_FIELDS = 512;

export interface Place {
  readonly path: Path;
  readonly shape: Shape;
  readonly choice: TypeChoice;
  readonly parent?: Place;
  /** Those that became fields. */
  readonly children: Place[];
}

export function isFromJson(shape: Shape): shape is JsonShape {
  return 'constraints' in shape;
}

export function constraintsOf(shape: Shape): readonly Constraint[] {
  if (isFromJson(shape)) return shape.constraints;
  const values = shape.symbols?.map((symbol) => JSON.stringify(symbol));
  return values?.length ? [{ keyword: 'enum', values }] : [];
}

export function describePlace(path: Path): string {
  return path.length === 0 ? 'The record' : joinPath(path);
}

export function whyUnnamable(path: Path): string | undefined {
  const name = joinPath(path);
  if (path.length > MAX_PATH_STEPS || !fieldPath.safeParse(name || '_').success) {
    return 'its path is too long for a rule';
  }
  if (name === 'it') return "a field of this name would hide `it` in every other field's rule";
  const isSpelledRight =
    !path.includes('') &&
    name === name.trim() &&
    name.isWellFormed() &&
    listsIndexedIn(path).length === 0 &&
    isDeepStrictEqual(splitPath(name), path);
  return isSpelledRight ? undefined : "a rule's path cannot spell its name";
}

function whyUntyped({ types }: Shape): string {
  return types.length === 0 ? 'it has no one type' : `it is a union of ${types.join(' and ')}`;
}

function isRecursive({ shape, choice, parent }: Place): boolean {
  const inside = choice.type === 'map' ? 'fields' : 'items';
  for (let outer = parent; outer !== undefined; outer = outer.parent) {
    if (outer.choice.type === choice.type && outer.shape[inside] === shape[inside]) return true;
  }
  return false;
}

function shapesInside({ path, shape, choice }: Place): [Path, Shape][] {
  if (choice.type === 'list') return shape.items ? [[[...path, ITEM], shape.items]] : [];
  if (choice.type !== 'map') return [];
  return [...(shape.fields ?? [])].map(([name, field]) => [[...path, name], field]);
}

/** Fills in the children, level by level, so that a rule that is full has the outer fields. */
export function findPlaces(root: Place, notes: Notes): void {
  const queue = [root];
  for (const place of queue) {
    const name = describePlace(place.path);
    if (place.choice.type === 'map' && place.shape.otherFields?.types.length) {
      notes.leaveOut(name, 'the type of its values, as a rule names only fixed keys');
    }
    const inside = shapesInside(place);
    if (inside.length > 0 && isRecursive(place)) {
      notes.leaveOut(name, 'what is inside it, as its type is recursive');
      continue;
    }
    for (const [path, shape] of inside) {
      const isFull = queue.length > MAX_FIELDS;
      const problem = isFull ? `a rule holds at most ${MAX_FIELDS} fields` : whyUnnamable(path);
      const choice = problem ? undefined : chooseType(shape, constraintsOf(shape));
      if (choice === undefined) {
        notes.leaveOut(joinPath(path), problem ?? whyUntyped(shape));
        continue;
      }
      const child = { path, shape, choice, parent: place, children: [] };
      place.children.push(child);
      queue.push(child);
    }
  }
}
