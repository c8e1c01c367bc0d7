/**
 * Without `--server-side`, `kubectl apply` drops every key whose value is null. A JSON Schema that
 * loses `const: null`, or an unquoted `type: null`, would then let any value pass. kubectl's copy of
 * what was written still has those keys.
 */
import type { GatekeeperRule } from '@kafka-gatekeeper/crds';
import { z } from 'zod';
import { LAST_APPLIED_ANNOTATION, type ObjectMeta } from '../kube/objects.ts';

/** A null in these says nothing about which records are good. */
const ANNOTATION_KEYWORDS = new Set(['default', 'examples']);

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null;

/** Whether kubectl's copy of an object is worth keeping in memory. */
export function mayShowDroppedNulls(lastApplied: string): boolean {
  return lastApplied.includes('"jsonSchema":') && lastApplied.includes(':null');
}

function* droppedNulls(written: unknown, stored: unknown, path: string[]): Generator<string[]> {
  if (!isObject(written) || !isObject(stored)) return;
  for (const [key, value] of Object.entries(written)) {
    if (ANNOTATION_KEYWORDS.has(key) && path.at(-1) !== 'properties') continue;
    const inner = [...path, key];
    const matters = key === 'type' || inner.includes('const') || inner.includes('enum');
    if (value !== null) yield* droppedNulls(value, stored[key], inner);
    else if (matters && !Object.hasOwn(stored, key)) yield inner;
  }
}

function writtenSpec({ annotations }: ObjectMeta): Partial<GatekeeperRule['spec']> | undefined {
  try {
    return (JSON.parse(annotations?.[LAST_APPLIED_ANNOTATION] ?? '{}') as GatekeeperRule).spec;
  } catch {
    return undefined;
  }
}

export function droppedNullProblems(metadata: ObjectMeta, { spec }: GatekeeperRule): string[] {
  const written = writtenSpec(metadata);
  const paths = (['schema', 'key'] as const).flatMap((part) => [
    ...droppedNulls(written?.[part]?.jsonSchema, spec[part]?.jsonSchema, [
      'spec',
      part,
      'jsonSchema',
    ]),
  ]);
  return paths.map(
    (path) =>
      `${z.core.toDotPath(path)}: kubectl apply has dropped this null. Write type: "null" in quotes, or apply with --server-side`,
  );
}
