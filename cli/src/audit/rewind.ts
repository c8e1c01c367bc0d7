/** The `audit rewind` command. The auditor makes the change, so that its change log has it. */
import type { RewindPlan } from '@kafka-gatekeeper/jobs/rewind';
import { callApi } from './api.ts';
import { printable } from '@kafka-gatekeeper/jobs/text';
import type { AuditFlags } from './show.ts';

export interface RewindFlags extends AuditFlags {
  dryRun?: boolean;
  committed?: string;
}

export async function rewind(flags: RewindFlags, id: string): Promise<void> {
  const { dryRun = false } = flags;
  if (!/^\d+$/.test(flags.committed ?? '0')) throw new Error('--committed must be an offset');
  if (!dryRun && !flags.tokenFile) throw new Error('give the admin token with --token-file');
  const path = `findings/${encodeURIComponent(id)}/rewind`;
  let plan = await callApi<RewindPlan>(flags, path);
  if (!dryRun) {
    const committed = Number(flags.committed ?? plan.committed);
    plan = await callApi<RewindPlan>(flags, path, { committed });
  }
  const json = JSON.stringify({ ...plan, dryRun });
  console.log(flags.output === 'json' ? json : describeRewind(plan, dryRun));
}

function describeRewind(plan: RewindPlan, dryRun: boolean): string {
  const { group, topic, partition, committed, target, toRead, alreadyReceived, expired } = plan;
  const verb = dryRun ? 'Would rewind' : 'Rewound';
  const lines = [
    `${verb} ${printable(group)} on ${topic}-${partition} from offset ${committed} to ${target}.`,
    `Offsets to read: ${toRead}, of which the group has already had ${alreadyReceived}.`,
  ];
  if (expired > 0) lines.push(`Expired: ${expired} of the finding's offsets, which stay missing.`);
  lines.push(
    dryRun
      ? `To do it, replace --dry-run with --committed ${committed}.`
      : "Start the group's consumers. The finding resolves once they have read these records.",
  );
  return lines.join('\n');
}
