/** Dead letters are written past the rules, so they must not land in a topic that has any. */
import type { GatekeeperRule, Resource } from '@kafka-gatekeeper/crds';
import { checkDeadLetter } from '@kafka-gatekeeper/rules';
import type { Refusal } from './refusal.ts';
import { may, type TenancyPolicy } from './tenancy.ts';

export function deadLetterTopic(resource: Resource | undefined): string | undefined {
  return resource?.kind === 'GatekeeperRule' ? resource.spec.deadLetter?.topic : undefined;
}

/**
 * A destination that is already `established` yields only to a namespace with a say over it.
 * Otherwise any team could switch off another's dead letters by observing their topic.
 */
export function deadLetterRefusal(
  policy: TenancyPolicy,
  resource: Resource,
  all: readonly Resource[],
  established: boolean,
): Refusal | undefined {
  const topic = deadLetterTopic(resource);
  if (topic === undefined) return undefined;
  const hasSay = ({ metadata: { namespace } }: Resource): boolean =>
    namespace === resource.metadata.namespace || may(policy, namespace!, 'Enforce', topic);
  const rivals = all.filter(
    (rule): rule is GatekeeperRule =>
      rule.kind === 'GatekeeperRule' && (!established || hasSay(rule)),
  );
  const [problem] = checkDeadLetter(resource as GatekeeperRule, rivals);
  return (
    problem && { reason: 'DeadLetterConflict', message: `${problem.field}: ${problem.message}.` }
  );
}
