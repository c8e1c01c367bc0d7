/** The status of a resource, with the conditions that kstatus, Flux and `kubectl wait` read. */
import type { AuditSummary, Condition, ResourceStatus } from '@kafka-gatekeeper/crds';
import type { Outcome } from './rule-plan.ts';
import type { LiveResource } from './submission.ts';

/** How far one version has got among the ready proxies. */
export type Rollout =
  /** Each has it, along with the current address. */
  | 'Loaded'
  /** None is known to lack it, but one has not answered or has an older address. */
  | 'Unconfirmed'
  | 'Lacking'
  | 'NoProxy';

export interface StatusInput {
  live: LiveResource;
  outcome: Outcome;
  rollout: Rollout;
  /** What is keeping the gateway from converging, if that is known. */
  obstacle?: string;
  bootstrapServer: string;
  addressPending: boolean;
  /** Only for a policy. */
  audit?: { summary: AuditSummary | undefined };
  now: string;
}

interface State {
  type: 'Ready' | 'Reconciling' | 'Stalled';
  reason: string;
  message: string;
}

export function statusOf(input: StatusInput): ResourceStatus {
  const { live, outcome, now } = input;
  const { reason, message, type: holding } = stateOf(input);
  const observedGeneration = live.metadata.generation!;
  const conditions = (['Ready', 'Reconciling', 'Stalled'] as const).map((type): Condition => {
    const status = type === holding ? 'True' : 'False';
    const before = conditionOf(live, type);
    return {
      type,
      status,
      reason,
      message: type === holding || type === 'Ready' ? message : '',
      observedGeneration,
      lastTransitionTime: before?.status === status ? before.lastTransitionTime : now,
    };
  });
  const activeGeneration = outcome.inForce?.metadata.generation;
  return {
    observedGeneration,
    bootstrapServer: input.bootstrapServer,
    conditions,
    ...(activeGeneration !== undefined && { activeGeneration }),
    ...(input.audit?.summary && { summary: input.audit.summary }),
  };
}

export function conditionOf(live: LiveResource, type: State['type']): Condition | undefined {
  return live.status?.conditions?.find((condition) => condition.type === type);
}

function stateOf(input: StatusInput): State {
  const { live, outcome, rollout, obstacle, audit } = input;
  if (outcome.refusal) {
    const message = `${outcome.refusal.message} ${fallbackOf(outcome)}`;
    return { type: 'Stalled', reason: outcome.refusal.reason, message };
  }
  const waiting = (reason: string, message: string): State => ({
    type: 'Reconciling',
    reason,
    message: obstacle ? `${message} ${obstacle}` : message,
  });
  // Doubt holds back a new generation, but does not take readiness from a thousand old ones.
  const ready = conditionOf(live, 'Ready');
  const wasReady =
    ready?.status === 'True' && ready.observedGeneration === live.metadata.generation;

  if (rollout === 'NoProxy') return waiting('NoReadyProxy', 'No proxy is ready.');
  if (rollout === 'Lacking' || (rollout === 'Unconfirmed' && !wasReady)) {
    return waiting('Propagating', 'Waiting for every ready proxy to load this generation.');
  }
  if (audit && !audit.summary && !wasReady) {
    return waiting('WaitingForAuditor', 'The proxies have this policy, and the auditor not yet.');
  }
  const pending = input.addressPending
    ? ' The load balancer is pending, so only clients inside the cluster can connect.'
    : '';
  return { type: 'Ready', reason: 'InForce', message: `In force on every ready proxy.${pending}` };
}

function fallbackOf({ inForce }: Outcome): string {
  if (!inForce) return 'No version of this resource is in force.';
  const { generation } = inForce.metadata;
  return generation === undefined
    ? 'The last good version stays in force, less what it may no longer do.'
    : `Generation ${generation} stays in force.`;
}
