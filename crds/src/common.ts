import { z } from 'zod';

export const GROUP = 'kafka-gatekeeper.io';
export const VERSION = 'v1alpha1';
export const API_VERSION = `${GROUP}/${VERSION}`;
export const DEFAULT_GATEWAY = 'default';

export const topicName = z
  .string()
  .max(249)
  .regex(/^[a-zA-Z0-9._-]+$/, 'must be a topic name: letters, digits, ".", "_" and "-"');

const topicPattern = z
  .string()
  .min(1)
  .max(250)
  .regex(/^[a-zA-Z0-9._-]*\*?$/, 'must be a topic name, or a prefix that ends in *');

export const topics = z
  .array(topicPattern)
  .min(1)
  .max(256)
  .describe('Exact topic names, or prefixes that end in *.');

export const gateway = z
  .string()
  .min(1)
  .max(63)
  .default(DEFAULT_GATEWAY)
  .describe('The gateway that this resource is for, where a cluster runs several.');

/** Unknown fields are allowed, so that the output of `kubectl get -o yaml` loads as it is. */
export const metadata = z.looseObject({
  name: z.string().min(1).max(253),
  namespace: z.string().min(1).max(63).optional(),
  uid: z.string().optional(),
  generation: z.int().optional(),
  /** The operator raises this when a list in a ConfigMap changes, which `generation` ignores. */
  listEdition: z.int().optional(),
  /** The operator sets this if a rule names a subject that its namespace has no grant to read. */
  hidesSubjects: z.boolean().optional(),
});

export type ResourceMetadata = z.infer<typeof metadata>;

/** Positive if `a` is a newer version of a resource than `b`, and negative if it is older. */
export function compareVersions(a: ResourceMetadata, b: ResourceMetadata): number {
  const byGeneration = (a.generation ?? 0) - (b.generation ?? 0);
  return byGeneration || (a.listEdition ?? 0) - (b.listEdition ?? 0);
}

/** How metrics, logs and messages name a resource: `namespace/name`, or the name alone. */
export function qualifiedName({ namespace, name }: ResourceMetadata): string {
  return namespace === undefined ? name : `${namespace}/${name}`;
}

/** Names one version of a resource. Unlike a hash of it, this also fits a sidecar's narrowed copy. */
export function editionOf({ uid = '', generation = 0, listEdition = 0 }: ResourceMetadata): string {
  return `${uid.slice(0, 8)}.${generation}.${listEdition}`;
}

/** Whether a topic matches a pattern, which is an exact name or a prefix that ends in `*`. */
export function topicMatches(pattern: string, topic: string): boolean {
  return pattern.endsWith('*') ? topic.startsWith(pattern.slice(0, -1)) : topic === pattern;
}
