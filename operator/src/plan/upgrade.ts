/**
 * Finds the reasons why a new operator must not yet take over a gateway from an earlier one. The
 * chart's _upgrade.tpl makes the same checks of source ranges and grants, when Helm can read the
 * cluster.
 */
import { qualifiedName, type Resource } from '@kafka-gatekeeper/crds';
import type { V1Deployment, V1Service } from '@kubernetes/client-node';
import type { OperatorConfig } from '../config/config.ts';
import { OBSERVE_ANNOTATION } from '../config/names.ts';
import type { Pod, KubeJson } from '../kube/objects.ts';
import { limitsSourceRanges } from './source-ranges.ts';
import { compileProblems, type ResourceValidation } from './validation.ts';
import { hasRight, tenancyPolicyOf, type TenancyPolicy } from './tenancy.ts';

/** The gateway as the earlier operator has left it. */
export interface RunningGateway {
  proxies: KubeJson<V1Deployment>;
  service: KubeJson<V1Service> | undefined;
  inForce: readonly Resource[];
  validations: readonly ResourceValidation[];
  sidecars: readonly Pod[];
}

/** The `tenancy.observe` that the gateway runs with now, or undefined if it runs version 0.1.0. */
function observeOf({ metadata }: RunningGateway['proxies']): string | undefined {
  return metadata.annotations?.[OBSERVE_ANNOTATION];
}

function startsNeedingGrants(
  { values }: OperatorConfig,
  proxies: RunningGateway['proxies'],
): boolean {
  return values.tenancy.observe === 'Granted' && observeOf(proxies) !== 'Granted';
}

/**
 * Whether the upgrade check must run: the image changes, the gateway runs version 0.1.0, or
 * `tenancy.observe` changes to Granted.
 */
export function isUpgrade(config: OperatorConfig, proxies: RunningGateway['proxies']): boolean {
  const image = proxies.spec?.template.spec?.containers[0]?.image;
  return image !== config.image || !observeOf(proxies) || startsNeedingGrants(config, proxies);
}

export function upgradeObstacles(config: OperatorConfig, running: RunningGateway): string[] {
  const obstacles: string[] = [];
  const fromFirstRelease = !observeOf(running.proxies);
  if (fromFirstRelease) obstacles.push(...lockedOutClients(config, running));
  if (startsNeedingGrants(config, running.proxies)) {
    obstacles.push(...missingGrants(config, running));
  }
  obstacles.push(...refusedRules(running));
  return obstacles;
}

/**
 * Returns a message if the new source ranges could lock out clients. Version 0.1.0 accepts any
 * source address by default.
 */
function lockedOutClients({ values }: OperatorConfig, { service: live }: RunningGateway): string[] {
  const { service } = values;
  if (live?.spec?.type !== 'LoadBalancer' || !limitsSourceRanges(service)) return [];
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

function missingGrants(
  config: OperatorConfig,
  { inForce, validations, sidecars }: RunningGateway,
): string[] {
  const policy = tenancyPolicyOf(config);
  const wanted = new Map<string, { topics: Set<string>; users: Set<string> }>();
  const want = (namespace: string, topics: string[], user: string): void => {
    const grant = wanted.get(namespace) ?? { topics: new Set(), users: new Set() };
    for (const topic of topics) grant.topics.add(topic);
    grant.users.add(user);
    wanted.set(namespace, grant);
  };

  const present = new Set(validations.map(({ uid }) => uid));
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
  return topics.filter((topic) => !hasRight(policy, namespace, 'Observe', topic));
}

/**
 * The topics on which a namespace's sidecars may still need a grant. It is empty once the namespace
 * has any grant that lists Observe, because only the administrator knows which topics the pods use.
 */
function lackingForSidecars(policy: TenancyPolicy, namespace: string, checked: string[]): string[] {
  const grants = policy.grants.filter((grant) => grant.namespace === namespace);
  if (
    namespace === policy.gatewayNamespace ||
    grants.some(({ allow }) => allow.includes('Observe'))
  )
    return [];
  if (grants.length === 0 && checked.length === 0) return [`${namespace}.*`];
  return ungranted(policy, namespace, checked);
}

/**
 * Returns a message for each rule in force that this operator cannot compile, unless the rule has
 * been deleted or has a valid newer generation.
 */
function refusedRules({ inForce, validations }: RunningGateway): string[] {
  const refusals = new Map(validations.map(({ uid, refusal }) => [uid, refusal]));
  return inForce.flatMap((stored) => {
    const refusal = refusals.get(stored.metadata.uid!);
    if (!refusal || compileProblems(stored).length === 0) return [];
    const name = `${stored.kind} ${qualifiedName(stored.metadata)}`;
    return `${name} is in force, and this version refuses it. Correct or delete it: ${refusal.message}`;
  });
}
