import type { ValueType } from '@kafka-gatekeeper/serde';
import type { Declaration, FieldInput, Input, KafkaProperty } from './expr.ts';
import { isInValue, isWithin, ITEM, joinPath, KEY, partOf, pathKey, splitPath } from './path.ts';
import type { Path } from './path.ts';

export const KAFKA_TYPES: Readonly<Record<KafkaProperty, string>> = {
  key: 'string',
  headers: 'map',
  topic: 'string',
  timestamp: 'timestamp',
};

/** How a rule's names relate to the record. */
export interface Layout {
  /** Where names start. It is empty unless the rule has a `root`. */
  readonly root: Path;
  /** Whether `kafka.key.id` is a field of the record's key. */
  readonly readsKey: boolean;
  readonly ignoresValue: boolean;
}

/** The declared fields of one rule, and a numbered list of all that its expressions read. */
export class Scope {
  readonly layout: Layout;
  readonly inputs: Input[] = [];
  /**
   * The first step of each declared path, such as `a` for `a.b`. Expressions use it as a variable.
   */
  readonly variables = new Set<string>();
  /** The rule's reference lists, by name. */
  readonly lists = new Map<string, ReadonlySet<string>>();
  /** The inputs that expressions read from an item that they hold, as `i.price` in a loop. */
  readonly itemMembers = new Set<number>();
  /** Whether `has(it)` may be asked. A field's rule runs only if it is there, but its repair always does. */
  ownFieldMayBeAbsent = false;
  readonly #numbers = new Map<string, number>();

  constructor(layout: Layout = { root: [], readsKey: false, ignoresValue: false }) {
    this.layout = layout;
  }

  /** The path of a name in `fields` or `owner`. */
  resolve(name: string): Path {
    const { root, readsKey } = this.layout;
    const steps = splitPath(name);
    if (readsKey && isWithin(steps, ['kafka', 'key'])) return [KEY, ...steps.slice(2)];
    return root.length > 0 && steps[0] === 'self' ? steps.slice(1) : [...root, ...steps];
  }

  /** The name that resolves to a path. */
  nameOf(path: Path): string {
    const { root } = this.layout;
    if (!isInValue(path)) return joinPath(path);
    const isBelowRoot = path.length > root.length && isWithin(path, root);
    return joinPath(isBelowRoot ? path.slice(root.length) : ['self', ...path]);
  }

  declare(path: Path, declared: Declaration): number {
    const { root } = this.layout;
    const first = path[root.length];
    if (isInValue(path) && isWithin(path, root) && typeof first === 'string') {
      this.variables.add(first);
    }
    return this.#number(pathKey(path), { name: this.nameOf(path), path, declared });
  }

  /** Declares the lists and items on the way to a field, where the rule itself has not. */
  declareListsAbove(path: Path): void {
    const imply = (steps: number, type: ValueType): number =>
      this.declare(path.slice(0, steps), { type, mayLackValue: true, implied: true });
    for (const [index, step] of path.entries()) {
      if (step === ITEM) imply(index, 'list');
      else if (path[index - 1] === ITEM) imply(index, 'map');
    }
  }

  declaration(path: Path): Declaration | undefined {
    const number = this.#numbers.get(pathKey(path));
    const input = number === undefined ? undefined : this.inputs[number];
    return input && 'path' in input ? input.declared : undefined;
  }

  /** The type that expressions see for a field. */
  typeOf(path: Path): string {
    const type = this.declaration(path)?.type ?? (path.length === 0 ? 'map' : 'dyn');
    const itemType = type === 'list' ? this.typeOf([...path, ITEM]) : 'dyn';
    return itemType === 'dyn' || itemType === 'map' ? type : `list<${itemType}>`;
  }

  /**
   * The input number of this field if it is declared, or else of its nearest declared parent in the
   * same part of the record.
   */
  declaringField(number: number): number | undefined {
    const input = this.inputs[number]!;
    if (!('path' in input)) return undefined;
    for (let steps = input.path.length; steps >= partOf(input.path).length; steps--) {
      const candidate = input.path.slice(0, steps);
      if (this.declaration(candidate)) return this.field(candidate);
    }
    return undefined;
  }

  /** The path of an input that is a field. */
  pathOf(number: number): Path {
    return (this.inputs[number] as FieldInput).path;
  }

  isOptional(number: number): boolean {
    const input = this.inputs[number]!;
    return 'path' in input && input.declared?.mayLackValue === true;
  }

  field(path: Path): number {
    // An expression reaches an undeclared field through `self`, so its name has to include the root.
    const hasRoot = this.layout.root.length > 0 && isInValue(path);
    const name = hasRoot ? joinPath(['self', ...path]) : this.nameOf(path);
    return this.#number(pathKey(path), { name, path, declared: undefined });
  }

  /** As `field`, for a field that an expression reads from a list item that it holds. */
  itemMember(path: Path): number {
    const number = this.field(path);
    this.itemMembers.add(number).add(this.declaringField(number)!);
    return number;
  }

  kafka(property: KafkaProperty): number {
    return this.#number(property, { name: `kafka.${property}`, kafka: property });
  }

  #number(key: string, input: Input): number {
    if (!this.#numbers.has(key)) {
      this.#numbers.set(key, this.inputs.length);
      this.inputs.push(input);
    }
    return this.#numbers.get(key)!;
  }
}
