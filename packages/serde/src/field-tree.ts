/**
 * One step of a path that rules read. Each node has a slot, the number by which its field is read.
 */
export interface FieldNode {
  readonly slot: number;
  readonly path: readonly string[];
  readonly key: Buffer;
  readonly children: readonly FieldNode[];
  readonly childByKey: ReadonlyMap<string, FieldNode>;
  /**
   * The highest slot at or below this node. Slots are numbered depth first, so the node's
   * descendants have the slots from `slot + 1` to `lastDescendant`.
   */
  readonly lastDescendant: number;
}

/** The slot of the empty path, which stands for the whole record. */
export const ROOT_SLOT = 0;

export class FieldTree {
  /** All nodes, indexed by slot. */
  readonly nodes: FieldNode[] = [];
  /** Whether some rule expects the whole record to be a list, and not a map. */
  readonly acceptsList: boolean;
  readonly #slots = new Map<string, number>();

  constructor(paths: readonly (readonly string[])[], acceptsList = false) {
    this.acceptsList = acceptsList;
    this.#add([], paths);
  }

  slotOf(path: readonly string[]): number {
    return this.#slots.get(pathKey(path))!;
  }

  /** The tree whose root is the given slot. Its slots are this tree's, less that slot. */
  subtree(slot: number): FieldTree {
    const { path, lastDescendant } = this.nodes[slot]!;
    const descendants = this.nodes.slice(slot + 1, lastDescendant + 1);
    return new FieldTree(descendants.map((node) => node.path.slice(path.length)));
  }

  #add(path: readonly string[], below: readonly (readonly string[])[]): FieldNode {
    const children: FieldNode[] = [];
    const childByKey = new Map<string, FieldNode>();
    const slot = this.nodes.length;
    const ownKey = Buffer.from(path.at(-1) ?? '');
    const node = { slot, path, key: ownKey, children, childByKey, lastDescendant: 0 };
    this.nodes.push(node);
    this.#slots.set(pathKey(path), slot);
    const deeper = below.filter((each) => each.length > path.length);
    for (const [key, group] of Map.groupBy(deeper, (each) => each[path.length]!)) {
      const child = this.#add([...path, key], group);
      children.push(child);
      childByKey.set(key, child);
    }
    node.lastDescendant = this.nodes.length - 1;
    return node;
  }
}

function pathKey(path: readonly string[]): string {
  return JSON.stringify(path);
}
