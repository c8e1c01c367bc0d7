import type { UntypedValue } from '../values.ts';

/**
 * A Protobuf message as a map. It stores only the fields on the wire, and takes the others from
 * defaults that all messages of its type share. So a long list of a wide message costs no more than
 * its bytes.
 */
export class MapWithDefaults extends Map<string, UntypedValue> {
  readonly #defaults: ReadonlyMap<string, UntypedValue>;

  constructor(defaults: ReadonlyMap<string, UntypedValue>) {
    super();
    this.#defaults = defaults;
  }

  /** The entries that are not shared with other messages. */
  ownEntries(): MapIterator<[string, UntypedValue]> {
    return super.entries();
  }

  override get(key: string): UntypedValue | undefined {
    return super.get(key) ?? this.#defaults.get(key);
  }

  override has(key: string): boolean {
    return super.has(key) || this.#defaults.has(key);
  }

  override get size(): number {
    return this.#defaults.size + this.#keysWithoutDefault().length;
  }

  override keys(): MapIterator<string> {
    return [...this.#defaults.keys()].concat(this.#keysWithoutDefault()).values();
  }

  override values(): MapIterator<UntypedValue> {
    return this.keys().map((key) => this.get(key)!);
  }

  override entries(): MapIterator<[string, UntypedValue]> {
    return this.keys().map((key) => [key, this.get(key)!]);
  }

  override [Symbol.iterator](): MapIterator<[string, UntypedValue]> {
    return this.entries();
  }

  override forEach(visit: (value: UntypedValue, key: string, map: this) => void): void {
    for (const [key, value] of this) visit(value, key, this);
  }

  #keysWithoutDefault(): string[] {
    return [...super.keys()].filter((key) => !this.#defaults.has(key));
  }
}

// The CEL library recognises a map by its constructor.
MapWithDefaults.prototype.constructor = Map;
