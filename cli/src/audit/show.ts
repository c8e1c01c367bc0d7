/** The `audit` command. The functions that show something return the exit code. */
import {
  needsAcknowledging,
  raisesFinding,
  type AcknowledgedRanges,
  type AuditOverview,
  type Finding,
  type FindingList,
  type PartitionList,
  type PartitionView,
} from '@kafka-gatekeeper/ledger/view';
import { callApi, readLoadedAudit, type AuditorAddress } from './api.ts';
import {
  describeAcknowledged,
  describeFinding,
  remedyNotes,
  verdictLines,
  verdictTable,
} from './render.ts';

export interface AuditFlags extends AuditorAddress {
  topic?: string;
  group?: string;
  output: 'text' | 'json';
}

export async function showVerdicts(flags: AuditFlags): Promise<number> {
  const { partitions, notAudited } = await readLoadedAudit<PartitionList>(
    flags,
    `partitions?${query(flags)}`,
  );
  if (partitions.length === 0) await refuseUnknownNames(flags);
  const lines = verdictLines(partitions, notAudited);
  if (flags.output === 'json') {
    for (const line of lines) console.log(JSON.stringify(line));
  } else {
    console.log(
      lines.length > 0
        ? verdictTable(lines)
        : 'No consumer group has been seen on an audited partition yet.',
    );
    for (const note of remedyNotes(partitions)) console.log(`\n${note}`);
    const { findings } = await callApi<FindingList>(flags, `findings?${query(flags)}&state=open`);
    for (const finding of findings) console.log(`\n${describeFinding(finding)}`);
  }
  const hasFault = lines.some(({ ranges }) => ranges.some(raisesFinding));
  return hasFault || partitions.some(failsRequiredGroup) ? 1 : 0;
}

function failsRequiredGroup({ groups }: PartitionView): boolean {
  return groups
    .filter(({ required }) => required)
    .some(({ stalled, ranges }) => stalled || ranges.some(needsAcknowledging));
}

export async function showFindings(flags: AuditFlags): Promise<number> {
  const { findings } = await readLoadedAudit<FindingList>(flags, `findings?${query(flags)}`);
  // A finding confirms the names in the flags, even if its topic is gone. A finding without a group
  // matches every --group, so it does not confirm that name.
  const confirmsNames = ({ group }: Finding): boolean =>
    flags.group === undefined || group !== null;
  if (!findings.some(confirmsNames)) await refuseUnknownNames(flags);
  if (flags.output === 'json') for (const each of findings) console.log(JSON.stringify(each));
  else console.log(findings.map(describeFinding).join('\n\n') || 'No findings.');
  return findings.some(({ state }) => state === 'open') ? 1 : 0;
}

/** Without an id, this acknowledges the unverifiable ranges of the topic and group in `flags`. */
export async function sendAcknowledgement(
  flags: AuditFlags,
  id: string | undefined,
  note: string,
): Promise<void> {
  const { topic, group } = flags;
  if (id === undefined && (topic === undefined || group === undefined)) {
    throw new Error("give a finding's id, or both --topic and --group for unverifiable ranges");
  }
  if (flags.tokenFile === undefined) throw new Error('give the admin token with --token-file');
  if (id === undefined) {
    const body = { topic, group, note };
    const { acknowledged } = await callApi<AcknowledgedRanges>(
      flags,
      'unverifiable/acknowledge',
      body,
    );
    if (flags.output === 'json') for (const each of acknowledged) console.log(JSON.stringify(each));
    else console.log(describeAcknowledged(acknowledged));
    return;
  }
  const path = `findings/${encodeURIComponent(id)}/acknowledge`;
  const finding = await callApi<Finding>(flags, path, { note });
  console.log(flags.output === 'json' ? JSON.stringify(finding) : describeFinding(finding));
}

/** Throws for an unknown topic or group, so that a typo does not look like a clean audit. */
async function refuseUnknownNames(flags: AuditFlags): Promise<void> {
  const { topic, group } = flags;
  if (topic === undefined && group === undefined) return;
  const { topics, notAudited } = await callApi<AuditOverview>(flags, '');
  const matching = topics.filter((each) => topic === undefined || each.topic === topic);
  if (topic !== undefined && matching.length === 0) {
    throw new Error(`--topic ${JSON.stringify(topic)} is not an audited topic`);
  }
  if (group === undefined) return;
  if (matching.some(({ groups }) => groups.some((it) => it.group === group))) return;
  const cause = notAudited.some((each) => each.group === group)
    ? 'is a share group, and share groups are not audited'
    : `has not been seen on ${topic ?? 'an audited topic'}, or its policy ignores it`;
  throw new Error(`--group ${JSON.stringify(group)} ${cause}`);
}

function query({ topic, group }: AuditFlags): string {
  return new URLSearchParams({ ...(topic && { topic }), ...(group && { group }) }).toString();
}
