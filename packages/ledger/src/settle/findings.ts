/** Keeps the findings in step with the verdicts. Only their ids and acknowledgements are their own. */
import { createHash } from 'node:crypto';
import type { ReportOf } from '@kafka-gatekeeper/audit';
import { streamsOf } from '../judge/candidates.ts';
import { append, keep } from '../lists.ts';
import type { Now } from '../order.ts';
import { MOST_RANGES } from '../produced.ts';
import { between, intersect, overlapping, subtract, union, type Range } from '../ranges.ts';
import type { Client, Finding, Group, Partition, Witness } from '../state.ts';
import { isMissed, type JudgedRange, type Reason } from '../verdicts.ts';

/** Beyond this many open findings of one group and reason on one partition, the last one grows. */
const MOST_OPEN = 50;
const MOST_WITNESSES = 16;

/** Hears of each finding that is raised or changed. */
export type Publish = (finding: Finding) => void;
export type Fault = Pick<Finding, 'begin' | 'end' | 'verdict' | 'reason'>;

const EVIDENCE: Partial<Record<Reason, string>> = {
  seek: 'The group committed past these records, and the committer had not been sent them.',
  reset: "A client outside the group set the group's offset past these records.",
  expired: 'These records were deleted from the log before the group had read them.',
  'topic-deleted': 'The topic was deleted before the group had read these records.',
  truncated: 'A new leader took over without these acknowledged records.',
  deadline: "The group has left these records uncommitted for longer than the policy's deadline.",
};
const JUMPED = 'The application processed the records before and after these, but not these.';
const MISMATCH = {
  broker: 'The log holds other content in this range than was acknowledged to the producer.',
  consumer: 'The group was served other content in this range than the log holds.',
  application: 'The application processed other content in this range than the log holds.',
};

/** `group` is null for the faults of the log itself. */
export function updateFindings(
  partition: Partition,
  group: Group | null,
  now: Now,
  publish: Publish,
): void {
  const verdicts = group ? subtract(group.verdicts, partition.faults) : partition.faults;
  const faults = verdicts.filter((it) => isMissed(it) || it.verdict === 'corrupt');
  const own = (): Finding[] =>
    partition.findings.filter(
      (it) => it.group === (group?.name ?? null) && it.verdict !== 'stalled',
    );

  for (const finding of own()) {
    // Offsets with no verdict of the group's own, or none yet, change nothing.
    const others = verdicts.filter(
      (it) => it.reason !== finding.reason && it.verdict !== 'pending',
    );
    const left = subtract(between(finding.begin, finding.end), others);
    const isShown = overlapping(verdicts, finding).length > 0;
    if (
      left.length === 0 ||
      (finding.reason === 'topic-deleted' && partition.state !== 'deleted')
    ) {
      resolve(partition, finding, now, publish);
    } else if (!isShown && finding.state === 'acknowledged') {
      partition.findings = keep(partition.findings, (it) => it !== finding);
    } else resize(finding, { begin: left[0]!.begin, end: left.at(-1)!.end }, publish);
  }

  for (const fault of faults) {
    const alike = own().filter(({ reason }) => reason === fault.reason);
    const open = alike.filter(({ state }) => state === 'open');
    for (const part of subtract([fault], union(alike))) {
      const touching = open.find(({ begin, end }) => begin <= part.end && part.begin <= end);
      const grown = touching ?? (open.length >= MOST_OPEN ? open.at(-1) : undefined);
      if (!grown) raise(partition, group, part as JudgedRange & Fault, now, publish);
      else
        resize(
          grown,
          { begin: Math.min(grown.begin, part.begin), end: Math.max(grown.end, part.end) },
          publish,
        );
    }
  }
}

function resize(finding: Finding, { begin, end }: Range, publish: Publish): void {
  if (finding.begin === begin && finding.end === end) return;
  [finding.begin, finding.end] = [begin, end];
  publish(finding);
}

export function raise(
  partition: Partition,
  group: Group | null,
  fault: Fault,
  now: Now,
  publish: Publish,
): void {
  const { topic, topicId, policy } = partition;
  const { begin, end, verdict, reason } = fault;
  const reported = reason === 'seek' ? group?.application?.jumps : group?.application?.differs;
  const isApplications =
    ['seek', 'mismatch'].includes(reason) && intersect([fault], reported ?? []).length > 0;
  const tier = group === null ? 'broker' : isApplications ? 'application' : 'consumer';
  const name = group?.name ?? null;
  const identity = JSON.stringify([
    topic,
    topicId,
    partition.partition,
    name,
    reason,
    begin,
    now.at,
  ]);
  const finding: Finding = {
    id: createHash('sha256').update(identity).digest('hex').slice(0, 12),
    verdict,
    reason,
    topic,
    topicId,
    partition: partition.partition,
    group: name,
    begin,
    end,
    tier,
    policy: policy!.name,
    owner: policy!.owner,
    evidence: reason === 'seek' && isApplications ? JUMPED : (EVIDENCE[reason] ?? MISMATCH[tier]),
    witnesses: witnesses(partition, group),
    foundAt: now.time,
    state: 'open',
  };
  partition.findings = append(partition.findings, finding);
  publish(finding);
}

function witnesses(partition: Partition, group: Group | null): Witness[] {
  const as = (tier: string, clients: readonly Client[]): Witness[] =>
    clients.map(({ host, facility, id }) => ({ tier, host, facility, client: id }));
  const holds = partition.holds.filter((hold) => hold.group === group?.name);
  const consumers = [...holds.flatMap((hold) => streamsOf(partition, hold)), ...holds];
  const all = [
    ...as('producer', partition.producers),
    ...as(
      'consumer',
      consumers.flatMap(({ client }) => client ?? []),
    ),
    ...as('application', group?.application ? [group.application.client] : []),
  ];
  return [...new Map(all.map((it) => [JSON.stringify(it), it])).values()].slice(0, MOST_WITNESSES);
}

/** The findings topic keeps the history. The ledger keeps what may still change. */
export function resolve(partition: Partition, finding: Finding, now: Now, publish: Publish): void {
  [finding.state, finding.resolvedAt] = ['resolved', now.time];
  partition.findings = keep(partition.findings, (it) => it !== finding);
  publish(finding);
}

/** False if there is nothing to acknowledge. */
export function acknowledge(
  partition: Partition,
  report: ReportOf<'acknowledgement'>,
  publish: Publish,
): boolean {
  if (report.unverifiable) {
    const { group: name, ranges } = report.unverifiable;
    const group = partition.groups.find((it) => it.name === name);
    const doubts = group?.verdicts.filter(({ verdict }) => verdict === 'unverifiable') ?? [];
    const noted = intersect(doubts, union(ranges.map(([begin, end]) => ({ begin, end }))));
    if (group) group.acknowledged = union([...group.acknowledged, ...noted]).slice(-MOST_RANGES);
    return noted.length > 0;
  }
  const finding = partition.findings.find(({ id }) => id === report.finding);
  if (finding?.state !== 'open') return false;
  finding.state = 'acknowledged';
  finding.acknowledgement = { by: report.by, at: report.time, note: report.note };
  publish(finding);
  return true;
}

export function hasOpenFinding({ findings }: Partition): boolean {
  return findings.some(({ state }) => state === 'open');
}

export function hasOpenDoubt({ verdicts, acknowledged }: Group): boolean {
  return subtract(verdicts, acknowledged).some(({ verdict }) => verdict === 'unverifiable');
}
