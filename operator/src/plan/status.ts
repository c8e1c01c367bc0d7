/** The status of a resource, with the conditions that kstatus, Flux and `kubectl wait` read. */
import type { AuditSummary, Condition, ResourceStatus, RuleNotice } from '@kafka-gatekeeper/crds';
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
  /** What the ready proxies say of this rule. */
  notices?: readonly RuleNotice[];
  /** The pods, as `namespace/name`, that keep their namespaces on an earlier version. */
  olderSidecars?: readonly string[];
  /** Only for a policy. `lacking` means that an auditor has answered without this generation. */
  audit?: { summary: AuditSummary | undefined; lacking?: boolean };
  now: string;
}

interface State {
  type: 'Ready' | 'Reconciling' | 'Stalled';
  reason: string;
  message: string;
}

const PODS_SHOWN = 20;
const NOTICES_SHOWN = 5;
const NOTICE_LENGTH = 1000;

export function statusOf(input: StatusInput): ResourceStatus {
  const { live, outcome, now } = input;
  const { reason, message: summary, type: holding } = stateOf(input);
  const message = [summary, ...noticesOf(input), ...sidecarRemarks(input)].join(' ');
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
    const { reason } = outcome.refusal;
    return { type: reason === 'OlderProxies' ? 'Reconciling' : 'Stalled', reason, message };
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
  if (audit && (audit.lacking || !audit.summary) && !wasReady) {
    return waiting('WaitingForAuditor', 'The proxies have this policy, and the auditor not yet.');
  }
  const pending = input.addressPending
    ? ' The load balancer is pending, so only clients inside the cluster can connect.'
    : '';
  const reason = input.notices?.length ? 'InForceAsReject' : 'InForce';
  return { type: 'Ready', reason, message: `In force on every ready proxy.${pending}` };
}

/** Sorted, so that the order in which proxies answer causes no write. */
function noticesOf({ notices = [] }: StatusInput): string[] {
  const sentences = notices.map(({ message }) => {
    const shown = message.slice(0, NOTICE_LENGTH);
    return shown.endsWith('.') ? shown : `${shown}.`;
  });
  return [...new Set(sentences)].sort().slice(0, NOTICES_SHOWN);
}

function sidecarRemarks({ olderSidecars = [] }: StatusInput): string[] {
  if (olderSidecars.length === 0) return [];
  const shown = olderSidecars.toSorted().slice(0, PODS_SHOWN).join(', ');
  const hidden = olderSidecars.length - PODS_SHOWN;
  const pods = hidden > 0 ? `${shown} and ${hidden} more` : shown;
  return [
    `These pods have a sidecar that is too old to read the version in force: ${pods}. Until they are replaced, the sidecars of their namespaces keep the version that they had, if any.`,
  ];
}

function fallbackOf({ inForce }: Outcome): string {
  if (!inForce) return 'No version of this resource is in force.';
  const { generation } = inForce.metadata;
  return generation === undefined
    ? 'The last good version stays in force, less what it may no longer do.'
    : `Generation ${generation} stays in force.`;
}
