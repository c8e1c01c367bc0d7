/**
 * A map literal. The library would make a plain object, and leave out the keys `constructor`,
 * `prototype` and `__proto__`. Keys are kept as strings, so that 1, 1u and 1.0 find the same entry.
 */
class LiteralMap extends Map<string, unknown> {
  override get(key: unknown): unknown {
    return super.get(String(key));
  }

  override has(key: unknown): boolean {
    return super.has(String(key));
  }
}
// The CEL library recognises a map by its constructor, so this subclass must pose as Map.
LiteralMap.prototype.constructor = Map;

export function mapOf(keys: unknown[], values: unknown[]): Map<string, unknown> {
  return new LiteralMap(keys.map((key, index) => [String(key), values[index]]));
}

export function hasPath(root: unknown, path: string[]): boolean {
  let value = root;
  for (const key of path) value = value instanceof Map ? value.get(key) : undefined;
  return value !== undefined && value !== null;
}
