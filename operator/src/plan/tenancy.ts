/** What a namespace may do to a topic. */
import { type Resource, topicMatches } from '@kafka-gatekeeper/crds';
import type { Config } from '../config/config.ts';
import type { Tenancy } from '../config/values.ts';
import type { Refusal } from './refusal.ts';

export type Right = Tenancy['grants'][number]['allow'][number];

export interface TenancyPolicy extends Tenancy {
  /** The gateway's own namespace, which needs no grant. */
  home: string;
}

export function policyOf({ values, namespace }: Config): TenancyPolicy {
  return { ...values.tenancy, home: namespace };
}

/** Whether every topic that `wanted` can match is one that `granted` matches. */
function includes(granted: string, wanted: string): boolean {
  if (!wanted.endsWith('*')) return topicMatches(granted, wanted);
  return granted.endsWith('*') && topicMatches(granted, wanted.slice(0, -1));
}

export function may(policy: TenancyPolicy, namespace: string, right: Right, on: string): boolean {
  if (namespace === policy.home) return true;
  if (right === 'Observe' && policy.observe === 'Anyone') return true;
  return policy.grants.some(
    (grant) =>
      grant.namespace === namespace &&
      (right === 'Observe' || grant.allow.includes(right)) &&
      grant.topics.some((granted) => includes(granted, on)),
  );
}

/** Whether the namespace may observe at least one of the topics that a pattern matches. */
export function mayObserveSome(policy: TenancyPolicy, namespace: string, pattern: string): boolean {
  if (may(policy, namespace, 'Observe', pattern)) return true;
  return policy.grants.some(
    (grant) =>
      grant.namespace === namespace && grant.topics.some((granted) => includes(pattern, granted)),
  );
}

export function mayRunSidecars(policy: TenancyPolicy, namespace: string): boolean {
  return mayObserveSome(policy, namespace, '*');
}

interface Claim {
  right: Right;
  /** The part of the spec that makes the claim. */
  field: string;
  topics: string[];
}

function claimsOf({ kind, spec }: Resource): Claim[] {
  const { topics } = spec;
  const claims: Claim[] = [{ right: 'Observe', field: 'spec.topics', topics }];
  if (kind === 'AuditPolicy') return claims;
  if (spec.action !== 'Observe') {
    claims.push({ right: 'Enforce', field: `spec.action ${spec.action}`, topics });
  }
  if (spec.deadLetter) {
    const both = [...topics, spec.deadLetter.topic];
    claims.push({ right: 'DeadLetter', field: 'spec.deadLetter', topics: both });
  }
  if (spec.samples) claims.push({ right: 'Samples', field: 'spec.samples', topics });
  return claims;
}

/** The claims that no grant covers, each with just the topics that lack one. */
function ungrantedClaims(policy: TenancyPolicy, resource: Resource): Claim[] {
  const namespace = resource.metadata.namespace!;
  return claimsOf(resource)
    .map((claim) => ({
      ...claim,
      topics: claim.topics.filter((topic) => !may(policy, namespace, claim.right, topic)),
    }))
    .filter((claim) => claim.topics.length > 0);
}

export function tenancyRefusal(policy: TenancyPolicy, resource: Resource): Refusal | undefined {
  const needs = ungrantedClaims(policy, resource).map(
    ({ field, right, topics }) =>
      `${field} needs the ${right} grant on ${topics.slice(0, 5).join(', ')}`,
  );
  if (needs.length === 0) return undefined;
  return {
    reason: 'NotGranted',
    message: `${needs.join('; ')}. The gateway's administrator can give namespace ${resource.metadata.namespace} that in the chart's tenancy.grants.`,
  };
}

/** What remains of a resource that was accepted under other grants. */
export function grantedPart(policy: TenancyPolicy, resource: Resource): Resource | undefined {
  const withdrawn = ungrantedClaims(policy, resource).map(({ right }) => right);
  return without(withdrawn, resource);
}

/** What remains of a resource without some rights. Without Observe, nothing does. */
export function without(rights: Right[], resource: Resource): Resource | undefined {
  if (rights.length === 0) return resource;
  if (rights.includes('Observe') || resource.kind === 'AuditPolicy') return undefined;
  const spec = { ...resource.spec };
  if (rights.includes('Enforce')) spec.action = 'Observe';
  if (rights.includes('DeadLetter')) delete spec.deadLetter;
  if (rights.includes('Samples')) delete spec.samples;
  // Nobody wrote this version, so a proxy that has it must not count as having the real one.
  const { generation: _, ...metadata } = resource.metadata;
  return { ...resource, metadata, spec };
}
