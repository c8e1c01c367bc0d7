/**
 * The proxy writes dead letters without checking them against any rule, so a dead-letter topic must
 * not be a topic that has rules.
 */
import type { GatekeeperRule, Resource } from '@kafka-gatekeeper/crds';
import { checkDeadLetter } from '@kafka-gatekeeper/rules';
import type { ResourceRefusal } from './refusal.ts';
import { hasRight, type TenancyPolicy } from './tenancy.ts';

export function deadLetterTopic(resource: Resource | undefined): string | undefined {
  return resource?.kind === 'GatekeeperRule' ? resource.spec.deadLetter?.topic : undefined;
}

/**
 * Returns a refusal if a rule in `all` checks the dead-letter topic of `resource`. If that topic is
 * `alreadyInUse`, only rules from the same namespace or with the Enforce grant on it count.
 * Otherwise any team could turn off another team's dead letters by observing their topic.
 */
export function deadLetterRefusal(
  policy: TenancyPolicy,
  resource: Resource,
  all: readonly Resource[],
  alreadyInUse: boolean,
): ResourceRefusal | undefined {
  const topic = deadLetterTopic(resource);
  if (topic === undefined) return undefined;
  const canBlock = ({ metadata: { namespace } }: Resource): boolean =>
    namespace === resource.metadata.namespace || hasRight(policy, namespace!, 'Enforce', topic);
  const rules = all.filter((other) => other.kind === 'GatekeeperRule');
  const rulesThatCount = alreadyInUse ? rules.filter(canBlock) : rules;
  const [problem] = checkDeadLetter(resource as GatekeeperRule, rulesThatCount);
  if (!problem) return undefined;
  return { reason: 'DeadLetterConflict', message: `${problem.field}: ${problem.message}.` };
}
