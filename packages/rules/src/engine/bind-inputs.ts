/**
 * Ties a rule's inputs to the slots from which they are read. A record has parts: its value, its key,
 * and each item of a declared list. Each part is decoded on its own, with its own field tree. All
 * rules of a topic share the tree of the value.
 */
import { FieldTree, ROOT_SLOT, type Embedding } from '@kafka-gatekeeper/serde';
import type { FieldInput, Input } from '../cel/expr.ts';
import { ITEM, KEY, keysInPart, listsIndexedIn, partOf, pathKey, type Path } from '../cel/path.ts';
import type { CompiledRule } from './compile-rule.ts';

export interface Part {
  readonly path: Path;
  readonly tree: FieldTree;
  /** The rule's fields in this part. */
  readonly fields: BoundField[];
  /** The fields that may hold JSON in a string, with the outer ones first. */
  readonly embeddings: Embedding[];
}

/** A field above another, in the same part. */
export interface Parent {
  readonly slot: number;
  readonly path: Path;
  readonly declared: FieldInput['declared'];
}

export interface BoundField extends FieldInput {
  readonly number: number;
  readonly part: Part;
  readonly slot: number;
  /** From the outermost inwards. The whole value is not among them. */
  readonly parents: readonly Parent[];
  /** Those of `parents` that the rule declares. Their declared type is always `map`. */
  readonly declaredParents: readonly Parent[];
  /** For a name such as `items[0].price`, the field `items`, where it is in the same part. */
  readonly indexedLists: readonly Pick<Parent, 'slot' | 'path'>[];
  /** The one of `parents` that is the rule's `root`. */
  readonly root: Parent | undefined;
  /** Whether expressions read the field from an item that they hold. */
  readonly isItemMember: boolean;
  /** For a list whose items are declared, the field that stands for each item. */
  item?: BoundField;
}

export interface Binding {
  /** The rule's inputs, by their numbers. */
  readonly inputs: readonly (BoundField | Exclude<Input, FieldInput>)[];
  readonly value: Part;
  /** Undefined unless the rule reads fields of the key. */
  readonly key: Part | undefined;
}

const keysOf = ({ path }: FieldInput): string[] => keysInPart(path);

function fieldsOf({ inputs }: CompiledRule): FieldInput[] {
  return inputs.filter((input) => 'path' in input);
}

/** The paths that the field tree of the value must have for a rule. */
export function pathsInValue(rule: CompiledRule): string[][] {
  return fieldsOf(rule)
    .filter(({ path }) => partOf(path).length === 0)
    .map(keysOf);
}

function parentsOf(path: Path, part: Part, fields: ReadonlyMap<string, FieldInput>): Parent[] {
  const parents: Parent[] = [];
  for (let steps = Math.max(part.path.length, 1); steps < path.length; steps++) {
    const parent = path.slice(0, steps);
    const { declared } = fields.get(pathKey(parent)) ?? {};
    parents.push({ slot: part.tree.slotOf(keysInPart(parent)), path: parent, declared });
  }
  return parents;
}

function embeddingsOf({ fields, tree }: Part): Embedding[] {
  const embeddings = fields.flatMap(({ slot, declared }) => {
    const type = declared?.fromString ? declared.type : undefined;
    return type === 'list' || type === 'map' ? [{ slot, type, subtree: tree.subtree(slot) }] : [];
  });
  return embeddings.sort((a, b) => a.slot - b.slot);
}

export function bindInputs(rule: CompiledRule, valueTree: FieldTree): Binding {
  const fields = fieldsOf(rule);
  const fieldsByPart = Map.groupBy(fields, ({ path }) => pathKey(partOf(path)));
  const fieldsByPath = new Map(fields.map((field) => [pathKey(field.path), field]));
  const parts = new Map<string, Part>();
  function partAt(path: Path): Part {
    const key = pathKey(path);
    if (!parts.has(key)) {
      const tree =
        path.length === 0 ? valueTree : new FieldTree(fieldsByPart.get(key)!.map(keysOf));
      parts.set(key, { path, tree, fields: [], embeddings: [] });
    }
    return parts.get(key)!;
  }

  const inputs = rule.inputs.map((input, number) => {
    if (!('path' in input)) return input;
    const part = partAt(partOf(input.path));
    const parents = parentsOf(input.path, part, fieldsByPath);
    const field: BoundField = {
      ...input,
      number,
      part,
      slot: part.tree.slotOf(keysInPart(input.path)),
      parents,
      declaredParents: parents.filter(({ declared }) => declared !== undefined),
      indexedLists: (input.declared ? listsIndexedIn(input.path) : [])
        .filter((path) => path.length > part.path.length)
        .map((path) => ({ path, slot: part.tree.slotOf(keysInPart(path)) })),
      root: parents.find(({ path }) => pathKey(path) === pathKey(rule.root)),
      isItemMember: rule.itemMembers.has(number),
    };
    part.fields.push(field);
    return field;
  });
  for (const part of parts.values()) {
    part.embeddings.push(...embeddingsOf(part));
    for (const field of part.fields) {
      const items = parts.get(pathKey([...field.path, ITEM]));
      field.item = items?.fields.find(({ slot }) => slot === ROOT_SLOT);
    }
  }
  return { inputs, value: partAt([]), key: parts.get(pathKey([KEY])) };
}
