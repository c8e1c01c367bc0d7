/**
 * Why this operator must not yet take a gateway over from an earlier one. The chart's
 * _upgrade.tpl asks the same of the ranges and the grants, where Helm can see the cluster.
 */
import { qualifiedName, type Resource } from '@kafka-gatekeeper/crds';
import type { V1Deployment, V1Service } from '@kubernetes/client-node';
import type { Config } from '../config/config.ts';
import { OBSERVE_ANNOTATION } from '../config/names.ts';
import type { Pod, Wire } from '../kube/objects.ts';
import { isLimited } from './source-ranges.ts';
import { problemsOf, type Submission } from './submission.ts';
import { may, policyOf, type TenancyPolicy } from './tenancy.ts';

/** The gateway as the earlier operator has left it. */
export interface Running {
  proxies: Wire<V1Deployment>;
  service: Wire<V1Service> | undefined;
  inForce: readonly Resource[];
  submissions: readonly Submission[];
  sidecars: readonly Pod[];
}

/** Undefined if the first release runs the gateway. */
function observeOf({ metadata }: Running['proxies']): string | undefined {
  return metadata.annotations?.[OBSERVE_ANNOTATION];
}

function startsNeedingGrants({ values }: Config, proxies: Running['proxies']): boolean {
  return values.tenancy.observe === 'Granted' && observeOf(proxies) !== 'Granted';
}

/** False after a mere restart, and after a change of values that needs no check. */
export function isUpgrade(config: Config, proxies: Running['proxies']): boolean {
  const image = proxies.spec?.template.spec?.containers[0]?.image;
  return image !== config.image || !observeOf(proxies) || startsNeedingGrants(config, proxies);
}

export function upgradeObstacles(config: Config, running: Running): string[] {
  return [
    ...(observeOf(running.proxies) ? [] : lockedOutClients(config, running)),
    ...(startsNeedingGrants(config, running.proxies) ? missingGrants(config, running) : []),
    ...refusedRules(running),
  ];
}

function lockedOutClients({ values }: Config, { service: live }: Running): string[] {
  const { service } = values;
  if (live?.spec?.type !== 'LoadBalancer' || !isLimited(service)) return [];
  if (service.sourceRanges.length === 0) {
    return [
      "The load balancer would let in private addresses only. If all clients have one, set service.sourceRanges to [private]. Otherwise add their ranges to that list, or set service.public to true. With ranges, the Service's externalTrafficPolicy becomes Local unless you set it.",
    ];
  }
  const hadRanges = (live.spec.loadBalancerSourceRanges ?? []).length > 0;
  if (!hadRanges || service.externalTrafficPolicy) return [];
  return [
    'The proxies would refuse a load balancer that connects from a public address of its own. Set service.externalTrafficPolicy to Local, and add any such address to service.sourceRanges.',
  ];
}

function missingGrants(config: Config, { inForce, submissions, sidecars }: Running): string[] {
  const policy = policyOf(config);
  const wanted = new Map<string, { topics: Set<string>; users: Set<string> }>();
  const want = (namespace: string, topics: string[], user: string): void => {
    const grant = wanted.get(namespace) ?? { topics: new Set(), users: new Set() };
    for (const topic of topics) grant.topics.add(topic);
    grant.users.add(user);
    wanted.set(namespace, grant);
  };

  const present = new Set(submissions.map(({ uid }) => uid));
  for (const { kind, metadata, spec } of inForce) {
    const lacking = ungranted(policy, metadata.namespace!, spec.topics);
    if (lacking.length === 0 || !present.has(metadata.uid!)) continue;
    want(metadata.namespace!, lacking, `${kind} ${metadata.name}`);
  }
  const checkedTopics = inForce.flatMap(({ spec }) => spec.topics);
  for (const namespace of new Set(sidecars.map(({ metadata }) => metadata.namespace!))) {
    const lacking = lackingForSidecars(policy, namespace, checkedTopics);
    if (lacking.length > 0) want(namespace, lacking, 'sidecars: keep the topics that they use');
  }
  if (wanted.size === 0) return [];

  const lines = [...wanted].map(([namespace, { topics, users }]) => {
    const grant = { namespace, topics: [...topics].sort(), allow: ['Observe'] };
    return `    - ${JSON.stringify(grant)} # for ${[...users].join(', ')}`;
  });
  const advice = 'Add these to tenancy.grants, or set tenancy.observe to Anyone:';
  return [`Rules, policies and sidecars now need a grant. ${advice}\n${lines.sort().join('\n')}`];
}

function ungranted(policy: TenancyPolicy, namespace: string, topics: readonly string[]): string[] {
  return topics.filter((topic) => !may(policy, namespace, 'Observe', topic));
}

/** Only the administrator knows which topics a pod uses. A grant that lists Observe is the answer. */
function lackingForSidecars(policy: TenancyPolicy, namespace: string, checked: string[]): string[] {
  const grants = policy.grants.filter((grant) => grant.namespace === namespace);
  if (namespace === policy.home || grants.some(({ allow }) => allow.includes('Observe'))) return [];
  if (grants.length === 0 && checked.length === 0) return [`${namespace}.*`];
  return ungranted(policy, namespace, checked);
}

function refusedRules({ inForce, submissions }: Running): string[] {
  const refusals = new Map(submissions.map(({ uid, refusal }) => [uid, refusal]));
  return inForce.flatMap((held) => {
    const refusal = refusals.get(held.metadata.uid!);
    if (!refusal || problemsOf(held).length === 0) return [];
    const name = `${held.kind} ${qualifiedName(held.metadata)}`;
    return `${name} is in force, and this version refuses it. Correct or delete it: ${refusal.message}`;
  });
}
