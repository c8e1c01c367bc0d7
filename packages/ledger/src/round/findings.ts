/**
 * Raises, resizes and resolves findings so that they follow the verdicts. A finding adds only an id
 * and acknowledgements to what the verdicts say.
 */
import { createHash } from 'node:crypto';
import type { ReportOf } from '@kafka-gatekeeper/audit';
import { assignmentsOf } from '../assignments.ts';
import { streamsOf } from '../judge/candidates.ts';
import { append, keep } from '../lists.ts';
import type { Now } from '../order.ts';
import { MAX_RANGES } from '../produced.ts';
import { between, intersect, overlaps, subtract, union, type Range } from '../ranges.ts';
import type { ClientIdentity, Group, Partition } from '../state.ts';
import { raisesFinding, type Reason, type VerdictRange } from '../verdicts.ts';
import { addAcknowledgement } from '../view/acknowledgements.ts';
import type { Finding, Witness } from '../view/schemas.ts';

/**
 * Once a partition has this many open findings of one group and reason, a new range widens the
 * latest finding instead of raising another.
 */
const MAX_OPEN = 50;
const MAX_WITNESSES = 16;

/** Called with each finding that is raised or changed. */
export type PublishFinding = (finding: Finding) => void;
type Fault = Pick<Finding, 'begin' | 'end' | 'verdict' | 'reason'>;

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

/**
 * Brings a group's findings in line with its verdicts or, for null, those of the log's own faults.
 */
export function updateFindings(
  partition: Partition,
  group: Group | null,
  now: Now,
  publish: PublishFinding,
): void {
  const verdicts = group ? subtract(group.verdicts, partition.logFaults) : partition.logFaults;

  for (const finding of verdictFindingsOf(partition, group)) {
    // An offset leaves a finding only for another verdict, not for being pending or forgotten.
    const overruled = verdicts.filter(
      ({ reason, verdict }) => reason !== finding.reason && verdict !== 'pending',
    );
    const left = subtract(between(finding.begin, finding.end), overruled);
    const isTopicBack = finding.reason === 'topic-deleted' && partition.state !== 'deleted';
    if (left.length === 0 || isTopicBack) {
      resolve(partition, finding, now, publish);
    } else if (finding.state === 'acknowledged' && !overlaps(verdicts, finding)) {
      partition.findings = keep(partition.findings, (other) => other !== finding);
    } else {
      resize(finding, { begin: left[0]!.begin, end: left.at(-1)!.end }, publish);
    }
  }

  for (const fault of verdicts.filter(raisesFinding)) {
    const alike = verdictFindingsOf(partition, group).filter(
      ({ reason }) => reason === fault.reason,
    );
    const open = alike.filter(({ state }) => state === 'open');
    for (const part of subtract([fault], union(alike))) {
      const touching = open.find(({ begin, end }) => begin <= part.end && part.begin <= end);
      const grown = touching ?? (open.length >= MAX_OPEN ? open.at(-1) : undefined);
      if (grown) {
        const begin = Math.min(grown.begin, part.begin);
        const end = Math.max(grown.end, part.end);
        resize(grown, { begin, end }, publish);
      } else {
        raise(partition, group, part as VerdictRange & Fault, now, publish);
      }
    }
  }
}

/** The findings of the group, or of the log for null, without the stalls, which stalls.ts keeps. */
function verdictFindingsOf({ findings }: Partition, group: Group | null): Finding[] {
  const name = group?.name ?? null;
  return findings.filter((finding) => finding.group === name && finding.verdict !== 'stalled');
}

function resize(finding: Finding, { begin, end }: Range, publish: PublishFinding): void {
  if (finding.begin === begin && finding.end === end) return;
  finding.begin = begin;
  finding.end = end;
  publish(finding);
}

export function raise(
  partition: Partition,
  group: Group | null,
  fault: Fault,
  now: Now,
  publish: PublishFinding,
): void {
  const { topic, topicId, policy } = partition;
  const { begin, end, verdict, reason } = fault;
  const tier = tierOf(fault, group);
  const isApplicationJump = tier === 'application' && reason === 'seek';
  const name = group?.name ?? null;
  // The id comes from the reports alone, so that every auditor that reads them makes the same id.
  const identity = [topic, topicId, partition.partition, name, reason, begin, now.at];
  const finding: Finding = {
    id: createHash('sha256').update(JSON.stringify(identity)).digest('hex').slice(0, 12),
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
    evidence: isApplicationJump ? JUMPED : (EVIDENCE[reason] ?? MISMATCH[tier]),
    witnesses: witnessesOf(partition, group),
    foundAt: now.time,
    state: 'open',
  };
  partition.findings = append(partition.findings, finding);
  publish(finding);
}

/**
 * The tier to blame: the broker for a fault of the log, the application if its own reports show the
 * fault, and otherwise the consumer.
 */
function tierOf(fault: Fault, group: Group | null): Finding['tier'] {
  if (group === null) return 'broker';
  const { jumps = [], differs = [] } = group.application ?? {};
  if (fault.reason === 'seek' && intersect([fault], jumps).length > 0) return 'application';
  if (fault.reason === 'mismatch' && intersect([fault], differs).length > 0) return 'application';
  return 'consumer';
}

function witnessesOf(partition: Partition, group: Group | null): Witness[] {
  const inTier = (tier: string, clients: readonly ClientIdentity[]): Witness[] =>
    clients.map(({ host, facility, id }) => ({ tier, host, facility, client: id }));
  const assignments = group ? assignmentsOf(partition, group) : [];
  const streams = assignments.flatMap((assignment) => streamsOf(partition, assignment));
  const consumers = [...streams, ...assignments].flatMap(({ client }) => client ?? []);
  const all = [
    ...inTier('producer', partition.producers),
    ...inTier('consumer', consumers),
    ...inTier('application', group?.application ? [group.application.client] : []),
  ];
  const distinct = new Map(all.map((witness) => [JSON.stringify(witness), witness]));
  return [...distinct.values()].slice(0, MAX_WITNESSES);
}

/** Publishes the finding as resolved, and forgets it. The findings topic keeps the history. */
export function resolve(
  partition: Partition,
  finding: Finding,
  now: Now,
  publish: PublishFinding,
): void {
  finding.state = 'resolved';
  finding.resolvedAt = now.time;
  partition.findings = keep(partition.findings, (other) => other !== finding);
  publish(finding);
}

/**
 * Applies a user's acknowledgement. Returns false if it names no finding and no unverifiable offset
 * of the partition.
 */
export function acknowledge(
  partition: Partition,
  report: ReportOf<'acknowledgement'>,
  publish: PublishFinding,
): boolean {
  if (report.unverifiable) {
    const { group: groupName, ranges } = report.unverifiable;
    const group = partition.groups.find(({ name }) => name === groupName);
    if (!group) return false;
    const doubts = group.verdicts.filter(({ verdict }) => verdict === 'unverifiable');
    const named = intersect(doubts, union(ranges.map(([begin, end]) => ({ begin, end }))));
    group.acknowledgedDoubts = union([...group.acknowledgedDoubts, ...named]).slice(-MAX_RANGES);
    return named.length > 0;
  }
  const finding = partition.findings.find(({ id }) => id === report.finding);
  if (!finding) return false;
  addAcknowledgement(finding, { by: report.by, at: report.time, note: report.note });
  publish(finding);
  return true;
}

export function hasOpenFinding({ findings }: Partition): boolean {
  return findings.some(({ state }) => state === 'open');
}

export function hasOpenDoubt({ verdicts, acknowledgedDoubts }: Group): boolean {
  return subtract(verdicts, acknowledgedDoubts).some(({ verdict }) => verdict === 'unverifiable');
}
