import { API_VERSION } from '@kafka-gatekeeper/crds';
import type { V1Container, V1OwnerReference, V1Pod } from '@kubernetes/client-node';

/** Object metadata as the API server's JSON has it: timestamps are strings, not Dates. */
export type ObjectMeta = {
  name: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  ownerReferences?: V1OwnerReference[];
  managedFields?: unknown;
};

/** Where `kubectl apply` keeps the object as it was written. */
export const LAST_APPLIED_ANNOTATION = 'kubectl.kubernetes.io/last-applied-configuration';

export interface KubeObject {
  metadata: ObjectMeta;
}

/**
 * A type from @kubernetes/client-node, with its metadata replaced by the JSON form, `ObjectMeta`.
 */
export type KubeJson<T> = Omit<T, 'metadata'> & KubeObject;
/**
 * The fields of the library's V1Container class as a plain type, so that a container can be spread.
 */
export type Container = Pick<V1Container, keyof V1Container>;
export type Pod = KubeJson<V1Pod>;

const KINDS = {
  AuditPolicy: [API_VERSION, 'auditpolicies'],
  ConfigMap: ['v1', 'configmaps'],
  Deployment: ['apps/v1', 'deployments'],
  Event: ['v1', 'events'],
  GatekeeperRule: [API_VERSION, 'gatekeeperrules'],
  Lease: ['coordination.k8s.io/v1', 'leases'],
  MutatingWebhookConfiguration: [
    'admissionregistration.k8s.io/v1',
    'mutatingwebhookconfigurations',
  ],
  Pod: ['v1', 'pods'],
  PodDisruptionBudget: ['policy/v1', 'poddisruptionbudgets'],
  Service: ['v1', 'services'],
} as const;

export type KubeKind = keyof typeof KINDS;

/** An object as the operator renders it, ready for server-side apply. */
export type DesiredObject<T = object> = Omit<KubeJson<T>, 'kind'> & {
  apiVersion: string;
  kind: KubeKind;
};

export function typeMeta(kind: KubeKind): { apiVersion: string; kind: KubeKind } {
  return { apiVersion: KINDS[kind][0], kind };
}

export function apiPath(kind: KubeKind, at: { namespace?: string; name?: string } = {}): string {
  const [apiVersion, plural] = KINDS[kind];
  const root = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
  const scope = at.namespace === undefined ? '' : `/namespaces/${at.namespace}`;
  const collection = `${root}${scope}/${plural}`;
  return at.name === undefined ? collection : `${collection}/${at.name}`;
}

export function ownerReference(kind: KubeKind, { metadata }: KubeObject): V1OwnerReference {
  return { ...typeMeta(kind), name: metadata.name, uid: metadata.uid! };
}

/** Whether the pod's Ready condition is true and the pod is not terminating. */
export function isPodReady(pod: Pod): boolean {
  if (pod.metadata.deletionTimestamp !== undefined) return false;
  const conditions = pod.status?.conditions ?? [];
  return conditions.some(({ type, status }) => type === 'Ready' && status === 'True');
}

export function hasTerminated(pod: Pod): boolean {
  return pod.status?.phase === 'Succeeded' || pod.status?.phase === 'Failed';
}
