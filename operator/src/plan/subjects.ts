/** What it takes for a rule to name a subject: a registry, pods that have it, and a grant. */
import { type Resource, subjectsOf } from '@kafka-gatekeeper/crds';
import { SIDECAR_CONTAINER } from '../config/names.ts';
import type { Pod } from '../kube/objects.ts';
import type { ResourceRefusal } from './refusal.ts';
import { hasRight, type TenancyPolicy } from './tenancy.ts';

/** `RollingOut` means that some proxy or auditor was started before the registry was set. */
export type RegistryState = 'Absent' | 'RollingOut' | 'Present';

const REGISTRY_FLAG = /^--schema-registry(=|$)/;

/** A pod keeps the arguments that it was created with, whatever the chart's values are now. */
export function hasRegistry({ spec }: Pod): boolean {
  // The application beside a sidecar may have a flag of the same name.
  const sidecar = spec?.initContainers?.find(({ name }) => name === SIDECAR_CONTAINER);
  const containers = sidecar ? [sidecar] : (spec?.containers ?? []);
  return containers.some(({ args }) => args?.some((arg) => REGISTRY_FLAG.test(arg)));
}

const subjectsIn = (resource: Resource): ReturnType<typeof subjectsOf> =>
  resource.kind === 'GatekeeperRule' ? subjectsOf(resource.spec) : [];

/** A proxy with no registry refuses to load any rules at all if one of them names a subject. */
export function needsRegistry(resource: Resource): boolean {
  return subjectsIn(resource).length > 0;
}

export function noRegistryRefusal(resource: Resource): ResourceRefusal {
  const { field } = subjectsIn(resource)[0]!;
  return {
    reason: 'NoSchemaRegistry',
    message: `${field} needs a schema registry, and the gateway has none. Its administrator can set one in the chart's schemaRegistry.url.`,
  };
}

/** Serializers name a subject after its topic. A grant covers any other as if it were a topic. */
const topicOf = (subject: string): string => subject.replace(/-(value|key)$/, '');

/** The first subject of a rule whose schema its namespace may not learn about. */
function ungrantedSubject(policy: TenancyPolicy, resource: Resource): string | undefined {
  const namespace = resource.metadata.namespace!;
  const subjects = subjectsIn(resource).map(({ subject }) => subject);
  return subjects.find((subject) => !hasRight(policy, namespace, 'Observe', topicOf(subject)));
}

/**
 * Comparing a rule with a subject tells the names and types in its schema, through the status, the
 * metrics and the log. So the proxies are told to leave that out where the namespace has no grant.
 */
export function withSubjectAccess(policy: TenancyPolicy, resource: Resource): Resource {
  const { hidesSubjects = false, ...metadata } = resource.metadata;
  const mustHide = ungrantedSubject(policy, resource) !== undefined;
  if (mustHide === hidesSubjects) return resource;
  return { ...resource, metadata: mustHide ? { ...metadata, hidesSubjects: true } : metadata };
}
