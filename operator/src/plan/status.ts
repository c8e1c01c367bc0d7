/** The status of a resource, with the conditions that kstatus, Flux and `kubectl wait` read. */
import type {
  AuditSummary,
  StatusCondition,
  ResourceStatus,
  RuleNotice,
} from '@kafka-gatekeeper/crds';
import type { ResourceOutcome } from './rule-plan.ts';
import type { SchemaState } from './schema-condition.ts';
import type { LiveResource } from './validation.ts';

/** How far one version of a resource has rolled out among the ready proxies. */
export type Rollout =
  /**
   * Every ready proxy has loaded the version, and advertises the current address and all brokers.
   */
  | 'Loaded'
  /**
   * No proxy is known to lack the version, but one has not answered or its addressing is out of
   * date.
   */
  | 'Unconfirmed'
  /** At least one ready proxy has not loaded the version. */
  | 'Lacking'
  /** No proxy is ready. */
  | 'NoProxy';

export interface StatusInput {
  live: LiveResource;
  outcome: ResourceOutcome;
  rollout: Rollout;
  /**
   * The error that keeps the resource from rolling out, such as a failed write, if one is known.
   */
  obstacle?: string;
  /** Why a proxy that has loaded this rule keeps the last good entries of one of its list files. */
  listFailure?: string;
  bootstrapServer: string;
  addressPending: boolean;
  /** The ready proxies' reasons for treating this Quarantine rule as Reject on some topics. */
  notices?: readonly RuleNotice[];
  /** How the version in force compares with its schemas, unless it fits them. */
  schemaState?: SchemaState | 'Pending';
  /**
   * The pods, as `namespace/name`, whose old sidecars keep their namespaces on an earlier version.
   */
  olderSidecars?: readonly string[];
  /**
   * Set only for an AuditPolicy. `lacking` means that the auditor has not loaded the version in
   * force.
   */
  audit?: { summary: AuditSummary | undefined; lacking?: boolean };
  now: string;
}

/** The one condition that is true, with its reason and message. */
interface State {
  type: 'Ready' | 'Reconciling' | 'Stalled';
  reason: string;
  message: string;
}

const PODS_SHOWN = 20;
const NOTICES_SHOWN = 5;
const NOTICE_LENGTH = 1000;
const SEE_MISMATCH = 'The rule does not fit its schema: see the condition SchemaMismatch.';

export function buildResourceStatus(input: StatusInput): ResourceStatus {
  const { live, outcome, now } = input;
  const { reason, message: summary, type: trueType } = stateOf(input);
  const mismatch = schemaCondition(input);
  const schemaRemarks = mismatch?.status === 'True' ? [SEE_MISMATCH] : [];
  const remarks = [...noticesOf(input), ...sidecarRemarks(input), ...schemaRemarks];
  const message = [summary, ...remarks].join(' ');
  const observedGeneration = live.metadata.generation!;
  const conditions = (['Ready', 'Reconciling', 'Stalled'] as const).map((type): StatusCondition => {
    const isTrue = type === trueType;
    const status = isTrue ? 'True' : 'False';
    const before = conditionOf(live, type);
    const lastTransitionTime = before?.status === status ? before.lastTransitionTime : now;
    // Ready carries the message even when it is false, because `kubectl get -o wide` shows it.
    const hasMessage = isTrue || type === 'Ready';
    return {
      type,
      status,
      reason,
      message: hasMessage ? message : '',
      observedGeneration,
      lastTransitionTime,
    };
  });
  if (mismatch) conditions.push(mismatch);
  const { bootstrapServer } = input;
  const result: ResourceStatus = { observedGeneration, bootstrapServer, conditions };
  const activeGeneration = outcome.inForce?.metadata.generation;
  if (activeGeneration !== undefined) result.activeGeneration = activeGeneration;
  if (input.audit?.summary) result.summary = input.audit.summary;
  return result;
}

export function conditionOf(
  live: LiveResource,
  type: State['type'] | 'SchemaMismatch',
): StatusCondition | undefined {
  return live.status?.conditions?.find((condition) => condition.type === type);
}

/** It describes the version in force, which is not the newest one while that is refused. */
function schemaCondition(input: StatusInput): StatusCondition | undefined {
  const { live, outcome, schemaState, now } = input;
  const type = 'SchemaMismatch';
  const before = conditionOf(live, type);
  const observedGeneration = outcome.inForce?.metadata.generation ?? live.metadata.generation;
  if (schemaState === undefined) return undefined;
  if (schemaState === 'Pending') {
    return before?.observedGeneration === observedGeneration ? before : undefined;
  }
  const lastTransitionTime =
    before?.status === schemaState.status ? before.lastTransitionTime : now;
  return { type, ...schemaState, observedGeneration, lastTransitionTime };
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
  // A proxy or an auditor that does not answer keeps a new generation from becoming Ready. A
  // generation that is already Ready stays Ready, or else one slow pod would flip every status.
  const ready = conditionOf(live, 'Ready');
  const wasReady =
    ready?.status === 'True' && ready.observedGeneration === live.metadata.generation;

  if (rollout === 'NoProxy') return waiting('NoReadyProxy', 'No proxy is ready.');
  if (rollout === 'Lacking' || (rollout === 'Unconfirmed' && !wasReady)) {
    return waiting('Propagating', 'Waiting for every ready proxy to load this generation.');
  }
  if (input.listFailure) {
    return { type: 'Stalled', reason: 'ListUnavailable', message: input.listFailure };
  }
  const auditorIsBehind = audit && (audit.lacking || !audit.summary);
  if (auditorIsBehind && !wasReady) {
    return waiting('WaitingForAuditor', 'The proxies have this policy, and the auditor not yet.');
  }
  const pending = input.addressPending
    ? ' The load balancer is pending, so only clients inside the cluster can connect.'
    : '';
  const reason = input.notices?.length ? 'InForceAsReject' : 'InForce';
  return { type: 'Ready', reason, message: `In force on every ready proxy.${pending}` };
}

/** The proxies' notices as sentences, sorted so that their order never changes the status. */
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

function fallbackOf({ inForce }: ResourceOutcome): string {
  if (!inForce) return 'No version of this resource is in force.';
  const { generation } = inForce.metadata;
  return generation === undefined
    ? 'The last good version stays in force, less what it may no longer do.'
    : `Generation ${generation} stays in force.`;
}
