import { API_VERSION } from '@kafka-gatekeeper/crds';
import type { V1Container, V1OwnerReference, V1Pod } from '@kubernetes/client-node';

/** Metadata as it is on the wire, where times are strings. */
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

export interface KubeObject {
  metadata: ObjectMeta;
}

/** One of the client library's types, with the metadata above. */
export type Wire<T> = Omit<T, 'metadata'> & KubeObject;
/** The library declares classes, and plain objects are all that the wire needs. */
export type Container = Pick<V1Container, keyof V1Container>;
export type Pod = Wire<V1Pod>;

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

export type Kind = keyof typeof KINDS;

/** An object as the operator wants it. */
export type Manifest<T = object> = Omit<Wire<T>, 'kind'> & { apiVersion: string; kind: Kind };

export function typeMeta(kind: Kind): { apiVersion: string; kind: Kind } {
  return { apiVersion: KINDS[kind][0], kind };
}

export function pathOf(kind: Kind, at: { namespace?: string; name?: string } = {}): string {
  const [apiVersion, plural] = KINDS[kind];
  const root = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
  const scope = at.namespace === undefined ? '' : `/namespaces/${at.namespace}`;
  return `${root}${scope}/${plural}${at.name === undefined ? '' : `/${at.name}`}`;
}

export function ownerReference(kind: Kind, { metadata }: KubeObject): V1OwnerReference {
  return { ...typeMeta(kind), name: metadata.name, uid: metadata.uid! };
}

export function isServing(pod: Pod): boolean {
  return (
    pod.metadata.deletionTimestamp === undefined &&
    (pod.status?.conditions ?? []).some(({ type, status }) => type === 'Ready' && status === 'True')
  );
}

export function hasEnded(pod: Pod): boolean {
  return pod.status?.phase === 'Succeeded' || pod.status?.phase === 'Failed';
}
