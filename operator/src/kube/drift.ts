/** Decides whether an object needs writing, so that an idle operator writes nothing. */
import { GROUP } from '@kafka-gatekeeper/crds';
import { digest } from '../digest.ts';
import type { KubeObject } from './objects.ts';

const DIGEST_ANNOTATION = `${GROUP}/applied`;

/** Comparing fields finds what was added or changed. The digest finds what was taken out. */
export function stamped<T extends KubeObject & { spec?: object }>(object: T): T {
  // An autoscaler moves the replica count, and that alone is no reason to write.
  const applied = digest({ ...object, spec: { ...object.spec, replicas: undefined } });
  const annotations = { ...object.metadata.annotations, [DIGEST_ANNOTATION]: applied };
  return { ...object, metadata: { ...object.metadata, annotations } };
}

/** Whether all that is wanted is there. What others have added is theirs. */
export function covers(live: unknown, wanted: unknown): boolean {
  if (wanted === undefined || wanted === null) return true;
  if (Array.isArray(wanted)) {
    const items = (live ?? []) as unknown[];
    return wanted.every(
      (item, at) => covers(items[at], item) || items.some((i) => covers(i, item)),
    );
  }
  if (typeof wanted === 'object') {
    const fields = (live ?? {}) as Record<string, unknown>;
    return Object.entries(wanted).every(
      ([name, value]) => name === 'apiVersion' || name === 'kind' || covers(fields[name], value),
    );
  }
  // The API server leaves out empty values.
  return live === wanted || (live === undefined && !wanted);
}
