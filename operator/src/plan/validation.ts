import {
  API_VERSION,
  DEFAULT_GATEWAY,
  qualifiedName,
  type Resource,
  resource,
  type ResourceStatus,
} from '@kafka-gatekeeper/crds';
import { checkRule, type Problem } from '@kafka-gatekeeper/rules';
import { z } from 'zod';
import type { KubeObject } from '../kube/objects.ts';
import { droppedNullProblems } from './dropped-nulls.ts';
import { listPathProblems } from './lists.ts';
import type { ResourceRefusal } from './refusal.ts';

const PROBLEMS_SHOWN = 5;
const MESSAGE_LENGTH = 4000;

export type ResourceKind = Resource['kind'];

/** A GatekeeperRule or AuditPolicy as the API server has it. */
export interface LiveResource extends KubeObject {
  spec?: { gateway?: string };
  status?: ResourceStatus;
}

/**
 * The result of validating one generation of a resource by itself, without regard to grants or to
 * other resources: either the parsed resource, or why it is invalid.
 */
export type ResourceValidation = { key: string; uid: string; createdAt: string } & (
  | { resource: Resource; refusal?: undefined }
  | { resource?: undefined; refusal: ResourceRefusal }
);

export function keyOfResource(of: {
  kind: string;
  metadata: { namespace?: string; name: string };
}): string {
  return `${of.kind}/${qualifiedName(of.metadata)}`;
}

export function belongsToGateway(gateway: string, live: LiveResource): boolean {
  return (live.spec?.gateway ?? DEFAULT_GATEWAY) === gateway;
}

export function validateResource(
  kind: ResourceKind,
  { metadata, spec }: LiveResource,
): ResourceValidation {
  const { namespace, name, uid, generation } = metadata;
  const identity = {
    key: keyOfResource({ kind, metadata }),
    uid: uid!,
    createdAt: metadata.creationTimestamp!,
  };
  const parsed = resource.safeParse({
    apiVersion: API_VERSION,
    kind,
    metadata: { name, namespace, uid, generation },
    spec,
  });
  const problems = parsed.success
    ? compileProblems(parsed.data)
    : parsed.error.issues.map((issue) => `${z.core.toDotPath(issue.path)}: ${issue.message}`);
  if (parsed.data?.kind === 'GatekeeperRule')
    problems.push(...droppedNullProblems(metadata, parsed.data));
  if (parsed.success && problems.length === 0) return { ...identity, resource: parsed.data };

  return { ...identity, refusal: { reason: 'InvalidSpec', message: summarize(problems) } };
}

/** Joins the first few problems into a message that fits in a condition. */
function summarize(problems: string[]): string {
  const shown = problems.slice(0, PROBLEMS_SHOWN).join('; ').slice(0, MESSAGE_LENGTH);
  const hidden = problems.length - PROBLEMS_SHOWN;
  return hidden > 0 ? `${shown}; and ${hidden} more.` : `${shown}.`;
}

function describeProblem({ field, message, expression, column }: Problem): string {
  if (expression === undefined) return `${field}: ${message}`;
  const shown = expression.length > 200 ? `${expression.slice(0, 200)}…` : expression;
  return `${field}: ${message}, at column ${column ?? 1} of \`${shown}\``;
}

export function compileProblems(candidate: Resource): string[] {
  if (candidate.kind !== 'GatekeeperRule') return [];
  try {
    return [...checkRule(candidate).map(describeProblem), ...listPathProblems(candidate)];
  } catch (error) {
    // One team's rule that crashes the compiler must not stop the other teams' rules from being
    // reconciled.
    return [`the rule cannot be compiled: ${(error as Error).message}`];
  }
}
