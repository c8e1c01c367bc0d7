/**
 * Decides what a namespace's rules and policies may do to a topic, from the chart's `tenancy`
 * values.
 */
import {
  actionOverrides,
  type Resource,
  showsValues,
  specWithout,
  topicMatches,
} from '@kafka-gatekeeper/crds';
import type { OperatorConfig } from '../config/config.ts';
import type { Tenancy } from '../config/values.ts';
import type { ResourceRefusal } from './refusal.ts';

export type TenancyRight = Tenancy['grants'][number]['allow'][number];

export interface TenancyPolicy extends Tenancy {
  /** The gateway's own namespace, which needs no grant. */
  gatewayNamespace: string;
}

export function tenancyPolicyOf({ values, namespace }: OperatorConfig): TenancyPolicy {
  return { ...values.tenancy, gatewayNamespace: namespace };
}

/** Whether the pattern `outer` matches every topic that the pattern `inner` can match. */
function includes(outer: string, inner: string): boolean {
  if (!inner.endsWith('*')) return topicMatches(outer, inner);
  return outer.endsWith('*') && topicMatches(outer, inner.slice(0, -1));
}

/** Whether the namespace has a right on every topic that a pattern matches. */
export function hasRight(
  policy: TenancyPolicy,
  namespace: string,
  right: TenancyRight,
  pattern: string,
): boolean {
  if (namespace === policy.gatewayNamespace) return true;
  if (right === 'Observe' && policy.observe === 'Anyone') return true;
  return policy.grants.some((grant) => {
    if (grant.namespace !== namespace) return false;
    // Every grant includes Observe, whether or not it lists that right.
    if (right !== 'Observe' && !grant.allow.includes(right)) return false;
    return grant.topics.some((granted) => includes(granted, pattern));
  });
}

/** Whether the namespace may observe at least one of the topics that a pattern matches. */
export function mayObserveSome(policy: TenancyPolicy, namespace: string, pattern: string): boolean {
  if (hasRight(policy, namespace, 'Observe', pattern)) return true;
  return policy.grants.some(
    (grant) =>
      grant.namespace === namespace && grant.topics.some((granted) => includes(pattern, granted)),
  );
}

export function mayRunSidecars(policy: TenancyPolicy, namespace: string): boolean {
  return mayObserveSome(policy, namespace, '*');
}

/** A right that a resource needs on some topics. */
interface NeededRight {
  right: TenancyRight;
  /** The field of the spec that needs the right, for the status message. */
  field: string;
  topics: string[];
}

function neededRights({ kind, spec }: Resource): NeededRight[] {
  const { topics } = spec;
  const needed: NeededRight[] = [{ right: 'Observe', field: 'spec.topics', topics }];
  if (kind === 'AuditPolicy') return needed;
  const actions = [{ place: 'spec', action: spec.action }, ...actionOverrides(spec)];
  const enforcing = actions.find(({ action }) => action !== 'Observe');
  if (enforcing) {
    const field = `${enforcing.place}.action ${enforcing.action}`;
    needed.push({ right: 'Enforce', field, topics });
  }
  if (spec.deadLetter) {
    const both = [...topics, spec.deadLetter.topic];
    needed.push({ right: 'DeadLetter', field: 'spec.deadLetter', topics: both });
  }
  if (spec.samples) needed.push({ right: 'Samples', field: 'spec.samples', topics });
  const monitor = spec.monitors?.findIndex(showsValues) ?? -1;
  if (monitor >= 0) needed.push({ right: 'Samples', field: `spec.monitors[${monitor}]`, topics });
  return needed;
}

/** The rights that the resource needs but is not granted, each with the topics that lack it. */
function missingRights(policy: TenancyPolicy, resource: Resource): NeededRight[] {
  const namespace = resource.metadata.namespace!;
  return neededRights(resource)
    .map((need) => ({
      ...need,
      topics: need.topics.filter((topic) => !hasRight(policy, namespace, need.right, topic)),
    }))
    .filter((need) => need.topics.length > 0);
}

export function tenancyRefusal(
  policy: TenancyPolicy,
  resource: Resource,
): ResourceRefusal | undefined {
  const needs = missingRights(policy, resource).map(
    ({ field, right, topics }) =>
      `${field} needs the ${right} grant on ${topics.slice(0, 5).join(', ')}`,
  );
  if (needs.length === 0) return undefined;
  return {
    reason: 'NotGranted',
    message: `${needs.join('; ')}. The gateway's administrator can give namespace ${resource.metadata.namespace} that in the chart's tenancy.grants.`,
  };
}

/** Removes from an accepted resource whatever needs a grant that has since been withdrawn. */
export function grantedPart(policy: TenancyPolicy, resource: Resource): Resource | undefined {
  const withdrawn = missingRights(policy, resource).map(({ right }) => right);
  return withoutRights(withdrawn, resource);
}

/**
 * Removes from a resource whatever needs one of the rights. Returns undefined if the rights include
 * Observe, which every resource needs.
 */
export function withoutRights(rights: TenancyRight[], resource: Resource): Resource | undefined {
  if (rights.length === 0) return resource;
  if (rights.includes('Observe') || resource.kind === 'AuditPolicy') return undefined;
  const spec = specWithout(
    rights.filter((right) => right !== 'Observe'),
    resource.spec,
  );
  // The reduced spec is not the one that the user wrote, so it gets no generation. A proxy that has
  // loaded it then does not count as having loaded the user's generation.
  const { generation: _, ...metadata } = resource.metadata;
  return { ...resource, metadata, spec };
}
