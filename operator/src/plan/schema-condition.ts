/** The SchemaMismatch condition of a rule. A rule that fits its schemas has no such condition. */
import type { LoadedStatus, Resource, SchemaReport, StatusCondition } from '@kafka-gatekeeper/crds';
import { hasLoaded } from './proxy-state.ts';

export type SchemaState = Pick<StatusCondition, 'status' | 'reason' | 'message'>;

const NOT_GRANTED: SchemaState = {
  status: 'Unknown',
  reason: 'NotGranted',
  message:
    "The rule is not compared with the registry's schemas, because it names a subject whose topic its namespace may not observe. The gateway's administrator can grant that in the chart's tenancy.grants.",
};

const REGISTRY_UNAVAILABLE: SchemaState = {
  status: 'Unknown',
  reason: 'RegistryUnavailable',
  message: "The proxies cannot get the rule's schemas from the registry. Their logs say why.",
};

const indexes = new WeakMap<LoadedStatus, Map<string, SchemaReport>>();

function reportOn({ metadata }: Resource, status: LoadedStatus): SchemaReport | undefined {
  const keyOf = ({ namespace, name }: { namespace?: string; name: string }): string =>
    `${namespace}/${name}`;
  if (!indexes.has(status)) {
    indexes.set(status, new Map(status.schemaReports?.map((report) => [keyOf(report), report])));
  }
  return indexes.get(status)!.get(keyOf(metadata));
}

function describeMismatch({ problems = [], count = 0 }: SchemaReport): string {
  const more = count > problems.length ? `; and ${count - problems.length} more` : '';
  return `${problems.join('; ')}${more}`.replace(/(?<!\?)$/, '.');
}

/**
 * What the ready proxies say of the version in force. `Pending` means that none has compared it
 * yet, as after a restart.
 */
export function schemaStateOf(
  inForce: Resource | undefined,
  statuses: readonly (LoadedStatus | undefined)[],
): SchemaState | 'Pending' | undefined {
  if (inForce?.kind !== 'GatekeeperRule') return undefined;
  if (inForce.metadata.hidesSubjects) return NOT_GRANTED;
  const reports = statuses.flatMap((status) =>
    status && hasLoaded(status, inForce) ? [reportOn(inForce, status)] : [],
  );
  // Proxies can disagree for a while after a schema changes. Their order must not change the status.
  const [message] = reports
    .flatMap((report) => (report?.state === 'Mismatch' ? describeMismatch(report) : []))
    .sort();
  if (message !== undefined) return { status: 'True', reason: 'SchemaMismatch', message };
  if (reports.includes(undefined)) return undefined;
  const hasFailed = reports.some((report) => report?.state === 'RegistryUnavailable');
  return hasFailed ? REGISTRY_UNAVAILABLE : 'Pending';
}
