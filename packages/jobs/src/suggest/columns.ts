/** Finds the fields of a sample, with their types and their presence. */
import { ITEM, type Path } from '@kafka-gatekeeper/rules';
import type { ImportedField } from '../import/fields.ts';
import type { Notes } from '../import/notes.ts';
import { describePlace, MAX_FIELDS, whyUnnamable } from '../import/places.ts';
import { formatCount } from '../text.ts';
import { isMap, type Cell, type Value } from './cells.ts';
import { fewOf, shareText } from './evidence.ts';
import { FieldName } from './names.ts';
import { chooseType } from './types.ts';

/** A field, and the values that the sample has for it. */
export interface Column {
  readonly path: Path;
  readonly name: FieldName;
  /** Later steps add to this, and to `remarks`. */
  readonly field: ImportedField;
  readonly remarks: string[];
  /** The values that have the field's type. */
  readonly cells: Cell[];
  readonly children: Column[];
}

type Parent = Pick<Column, 'path' | 'name' | 'cells' | 'children' | 'remarks'>;

/** An e-mail address, a number or a hash as a key is data, and may be private. */
const DATA_AS_KEY = /.@.+\.|^[\d\W]*\d[\d\W]*$|\d{5}|[\da-f]{8}-[\da-f]{4}|[\da-f]{16}/i;
const MIN_OPEN_KEYS = 12;
/** The keys of an open map outnumber those of its usual instance by at least this factor. */
const OPEN_KEY_FACTOR = 3;

function cellsByKey(maps: readonly Cell[]): Map<string, Cell[]> {
  const byKey = new Map<string, Cell[]>();
  for (const { record, value: map, shape } of maps) {
    for (const [key, value] of Object.entries(map as Record<string, Value>)) {
      if (!byKey.has(key)) byKey.set(key, []);
      byKey.get(key)!.push({ record, value, shape: shape?.fields?.get(key) });
    }
  }
  return byKey;
}

function itemsOf(lists: readonly Cell[]): Cell[] {
  return lists.flatMap(({ record, value: list, shape }) =>
    (list as Value[]).map((value) => ({ record, value, shape: shape?.items })),
  );
}

/** Whether the keys of a map are chosen by each record, as tags are, and not by its format. */
function hasOpenKeys({ name, cells }: Parent, byKey: Map<string, Cell[]>): boolean {
  const shape = cells[0]!.shape;
  if (shape) return !shape.fields?.size;
  const keys = [...byKey.keys()];
  if (name.hasDataAsKeys || keys.filter((key) => DATA_AS_KEY.test(key)).length > keys.length / 2) {
    return true;
  }
  const entries = [...byKey.values()].flat();
  const usualSize = entries.length / cells.length;
  if (keys.length < MIN_OPEN_KEYS || keys.length < OPEN_KEY_FACTOR * usualSize) return false;
  // Events of several types also have many keys, but their values differ in kind.
  const kinds = new Set(entries.flatMap(({ value }) => (value === null ? [] : [kindOf(value)])));
  const rareKeys = [...byKey.values()].filter(({ length }) => length <= 2);
  return kinds.size === 1 || rareKeys.length > keys.length / 2;
}

function kindOf(value: Value): string {
  return isMap(value) ? 'map' : value!.constructor.name;
}

/** Decides whether records that lack a value are faulty, or show that the field may lack it. */
class Presence {
  readonly #faulty = new Set<number>();
  readonly #limit: number;

  constructor(records: number) {
    this.#limit = 2 * fewOf(records);
  }

  /** Many fields that each fail a few records would fail many, so the whole rule has a limit. */
  areFaults(records: readonly number[], few: number): boolean {
    if (records.length > few) return false;
    const added = new Set(records).difference(this.#faulty);
    if (this.#faulty.size + added.size > this.#limit) return false;
    for (const record of added) this.#faulty.add(record);
    return true;
  }
}

/** The records with a parent that lacks the key. `cells` are in the order of their parents. */
function recordsLacking(parents: readonly Cell[], cells: readonly Cell[]): number[] {
  let next = 0;
  return parents.flatMap(({ record }) => {
    if (cells[next]?.record !== record) return [record];
    next++;
    return [];
  });
}

function notePresence(column: Column, all: Cell[], absent: number[], presence: Presence): void {
  const { field, remarks } = column;
  const total = all.length + absent.length;
  const nulls = all.filter(({ value }) => value === null).map(({ record }) => record);
  const few = fewOf(total);
  if (!presence.areFaults(absent, few)) field.optional = true;
  // A producer writes a null on purpose more often than it drops a key, so fewer count as faults.
  if (!field.optional && !presence.areFaults(nulls, Math.round(few / 4))) field.nullable = true;
  if (absent.length > 0) remarks.push(`absent in ${shareText(absent.length, total)}`);
  if (nulls.length > 0) remarks.push(`null in ${shareText(nulls.length, total)}`);

  if (all.some(({ shape }) => shape?.optional)) {
    field.optional = true;
    delete field.nullable;
    if (nulls.length === 0) remarks.push('optional in the schema');
  }
  // Only `nullable` lets the fields inside a map be missing along with it.
  if (field.optional && field.type === 'map') field.nullable = true;
}

/** Works level by level, so that a rule that is full has the outer fields. */
export function findColumns(records: Cell[], notes: Notes): Column[] {
  const root: Parent = {
    path: [],
    name: new FieldName([]),
    cells: records,
    children: [],
    remarks: [],
  };
  const queue = [root];
  const presence = new Presence(records.length);

  function add(parent: Parent, path: Path, all: Cell[]): void {
    const place = describePlace(path);
    const isFull = queue.length > MAX_FIELDS;
    const problem = isFull ? `a rule holds at most ${MAX_FIELDS} fields` : whyUnnamable(path);
    if (problem) return notes.leaveOut(place, problem);
    const values = all.filter(({ value }) => value !== null);
    if (values.length === 0) return notes.leaveOut(place, 'it is always null');
    const name = new FieldName(path);
    const typed = chooseType(values, name);
    if (typed === undefined) return notes.leaveOut(place, 'it has no one type');

    const field = { name: place, ...typed.spelling };
    const column: Column = { path, name, field, remarks: [], cells: typed.cells, children: [] };
    const absent = path.at(-1) === ITEM ? [] : recordsLacking(parent.cells, all);
    notePresence(column, all, absent, presence);
    const mistyped = values.length - typed.cells.length;
    if (mistyped > 0)
      column.remarks.push(`something else in ${shareText(mistyped, values.length)}`);
    parent.children.push(column);
    queue.push(column);
  }

  function addKeys(parent: Parent): void {
    const byKey = cellsByKey(parent.cells);
    if (parent !== root && hasOpenKeys(parent, byKey)) {
      parent.remarks.push(`open-ended keys, ${formatCount(byKey.size)} seen`);
      return;
    }
    if (parent === root && [...byKey.keys()].join() === 'schema,payload') {
      byKey.delete('schema');
      notes.leaveOut('schema', "it is Kafka Connect's description of the payload");
    }
    const rare = Math.min(2, fewOf(parent.cells.length) - 1);
    const named = [...byKey].filter(
      ([key, cells]) => cells.length > rare && !DATA_AS_KEY.test(key),
    );
    for (const [key, cells] of named) add(parent, [...parent.path, key], cells);
    if (named.length === byKey.size) return;
    const others = `${formatCount(byKey.size - named.length)} of its keys, which are rare or look like data`;
    notes.leaveOut(describePlace(parent.path), others);
  }

  for (const parent of queue) {
    const { value } = parent.cells[0]!;
    if (isMap(value)) addKeys(parent);
    const items = Array.isArray(value) ? itemsOf(parent.cells) : [];
    if (items.length > 0) add(parent, [...parent.path, ITEM], items);
  }

  const withInner = (column: Column): Column[] => [column, ...column.children.flatMap(withInner)];
  return root.children.flatMap(withInner);
}
