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
import type { Refusal } from './refusal.ts';

const PROBLEMS_SHOWN = 5;
const MESSAGE_LENGTH = 4000;

export type ResourceKind = Resource['kind'];

/** A GatekeeperRule or AuditPolicy as the API server has it. */
export interface LiveResource extends KubeObject {
  spec?: { gateway?: string };
  status?: ResourceStatus;
}

/** One generation of a resource, judged on its own. */
export type Submission = { key: string; uid: string; createdAt: string } & (
  | { resource: Resource; refusal?: undefined }
  | { resource?: undefined; refusal: Refusal }
);

export function keyOf(of: {
  kind: string;
  metadata: { namespace?: string; name: string };
}): string {
  return `${of.kind}/${qualifiedName(of.metadata)}`;
}

export function isFor(gateway: string, live: LiveResource): boolean {
  return (live.spec?.gateway ?? DEFAULT_GATEWAY) === gateway;
}

export function judge(kind: ResourceKind, { metadata, spec }: LiveResource): Submission {
  const { namespace, name, uid, generation } = metadata;
  const identity = {
    key: keyOf({ kind, metadata }),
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
    ? problemsOf(parsed.data)
    : parsed.error.issues.map((issue) => `${z.core.toDotPath(issue.path)}: ${issue.message}`);
  if (parsed.success && problems.length === 0) return { ...identity, resource: parsed.data };

  const hidden = problems.length - PROBLEMS_SHOWN;
  const shown = problems.slice(0, PROBLEMS_SHOWN).join('; ').slice(0, MESSAGE_LENGTH);
  const message = `${shown}${hidden > 0 ? `; and ${hidden} more` : ''}.`;
  return { ...identity, refusal: { reason: 'InvalidSpec', message } };
}

function describeProblem({ field, message, expression, column }: Problem): string {
  if (expression === undefined) return `${field}: ${message}`;
  const shown = expression.length > 200 ? `${expression.slice(0, 200)}…` : expression;
  return `${field}: ${message}, at column ${column ?? 1} of \`${shown}\``;
}

export function problemsOf(candidate: Resource): string[] {
  if (candidate.kind !== 'GatekeeperRule') return [];
  try {
    return checkRule(candidate).map(describeProblem);
  } catch (error) {
    // Whatever one team writes, the others' rules must go on.
    return [`the rule cannot be compiled: ${(error as Error).message}`];
  }
}
