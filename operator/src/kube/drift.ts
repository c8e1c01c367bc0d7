/** Decides whether an object needs writing, so that an idle operator writes nothing. */
import { GROUP } from '@kafka-gatekeeper/crds';
import { shortHash } from '../short-hash.ts';
import type { KubeObject } from './objects.ts';

const APPLIED_HASH_ANNOTATION = `${GROUP}/applied`;

/**
 * Adds an annotation with a hash of the object. `containsDesired` cannot see that a field has been
 * removed from the desired object, but the removal changes this hash, and so causes a write.
 */
export function withAppliedHash<T extends KubeObject & { spec?: object }>(object: T): T {
  // The hash leaves out `replicas`, so that scaling by the autoscaler causes no write.
  const applied = shortHash({ ...object, spec: { ...object.spec, replicas: undefined } });
  const annotations = { ...object.metadata.annotations, [APPLIED_HASH_ANNOTATION]: applied };
  return { ...object, metadata: { ...object.metadata, annotations } };
}

/**
 * Whether the live object has every desired value. Extra fields and list items are ignored, because
 * the API server and other controllers add their own.
 */
export function containsDesired(live: unknown, desired: unknown): boolean {
  if (desired === undefined || desired === null) return true;
  if (Array.isArray(desired)) {
    const items = (live ?? []) as unknown[];
    return desired.every((desiredItem, index) => {
      if (containsDesired(items[index], desiredItem)) return true;
      return items.some((liveItem) => containsDesired(liveItem, desiredItem));
    });
  }
  if (typeof desired === 'object') {
    const fields = (live ?? {}) as Record<string, unknown>;
    return Object.entries(desired).every(([name, value]) => {
      // The items of a list response may lack `apiVersion` and `kind`.
      if (name === 'apiVersion' || name === 'kind') return true;
      return containsDesired(fields[name], value);
    });
  }
  // The API server omits empty values, so an absent field matches a desired "", 0 or false.
  return live === desired || (live === undefined && !desired);
}
