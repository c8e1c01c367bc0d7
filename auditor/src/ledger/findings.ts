/** Raises, extends and closes findings. */
import { createHash } from 'node:crypto';
import type { ReportOf } from '@kafka-gatekeeper/audit';
import type { Finding, JudgedRange, Reason, Witness } from '../view/schemas.ts';
import { readersOf } from './identity.ts';
import { intersect, paint, subtract, type Span } from './spans.ts';
import { append, keep, type Group, type History, type Moment, type Source } from './state.ts';

/** Beyond this many open findings of one group on one partition, the last one grows. */
const MOST_OPEN = 50;
const MOST_FAULTS = 256;

export interface Fault extends Span {
  verdict: Finding['verdict'];
  reason: Reason;
}

const EVIDENCE: Partial<Record<Reason, string>> = {
  seek: 'The group committed past these records, and none of its clients had been served them.',
  reset: "A client outside the group set the group's offset past these records, unfetched.",
  expired: 'These records were deleted from the log before the group had fetched them.',
  'topic-deleted': 'The topic was deleted before the group had fetched these records.',
  truncated: 'A new leader took over without these acknowledged records.',
  deadline: "The group has left these records uncommitted for longer than the policy's deadline.",
};

function evidence({ reason }: Fault, tier: Finding['tier']): string {
  if (reason === 'seek' && tier === 'application') {
    return 'The application processed the records before and after these, but not these.';
  }
  const mismatch = {
    broker: 'The log holds other content in this range than was acknowledged to the producer.',
    consumer: 'The group was served other content in this range than the log holds.',
    application: 'The application processed other content in this range than the log holds.',
  };
  return EVIDENCE[reason] ?? mismatch[tier];
}

function witnesses(history: History, group: Group | null): Witness[] {
  const as = (tier: string, sources: readonly Source[]): Witness[] =>
    sources.map(({ host, facility, client }) => ({ tier, host, facility, client }));
  const readers = group ? readersOf(history, group) : [];
  const all = [
    ...as('producer', history.producers),
    ...readers.flatMap((each) => as(each.group === null ? 'consumer' : 'application', each.via)),
    ...as('consumer', group?.ties ?? []),
  ];
  return [...new Map(all.map((each) => [JSON.stringify(each), each])).values()].slice(0, 16);
}

export function sameVerdict(a: JudgedRange, b: JudgedRange): boolean {
  return a.verdict === b.verdict && a.reason === b.reason;
}

/** A fault of the log itself. It overrides the verdicts of every group. */
export function addFault(history: History, fault: Fault & JudgedRange, now: Moment): void {
  for (const part of subtract([fault], history.faults)) {
    history.faults = paint(history.faults, part, sameVerdict).slice(-MOST_FAULTS);
    raise(history, null, part, 'broker', now);
  }
}

export function raise(
  history: History,
  group: Group | null,
  fault: Fault,
  tier: Finding['tier'],
  now: Moment,
): void {
  const { begin, end, verdict, reason } = fault;
  const name = group?.name ?? null;
  const alike = history.findings.filter((each) => {
    return each.state === 'open' && each.group === name && each.reason === reason;
  });
  const touching = alike.filter((each) => each.begin <= end && begin <= each.end);
  const [grown, ...absorbed] = alike.length < MOST_OPEN || touching[0] ? touching : alike.slice(-1);
  if (grown) {
    grown.begin = Math.min(begin, ...[grown, ...absorbed].map((each) => each.begin));
    grown.end = Math.max(end, ...[grown, ...absorbed].map((each) => each.end));
    for (const each of absorbed) resolve(history, each, now);
    return now.publish(grown);
  }
  const { topic, topicId, partition } = history;
  const identity = JSON.stringify([topic, topicId, partition, name, reason, begin, now.at]);
  const finding = {
    id: createHash('sha256').update(identity).digest('hex').slice(0, 12),
    verdict,
    reason,
    topic,
    topicId,
    partition,
    group: name,
    begin,
    end,
    tier,
    policy: history.policy!.name,
    owner: history.policy!.owner,
    evidence: evidence(fault, tier),
    witnesses: witnesses(history, group),
    foundAt: now.time,
    state: 'open' as const,
    at: now.at,
  };
  history.findings = append(history.findings, finding);
  now.publish(finding);
}

/** The findings topic keeps the history. The ledger keeps what may still change. */
export function resolve(history: History, finding: Finding, now: Moment): void {
  [finding.state, finding.resolvedAt] = ['resolved', now.time];
  history.findings = keep(history.findings, (each) => each !== finding);
  now.publish(finding);
}

/** Takes back a group's verdicts on some offsets, and the findings that rested on them. */
export function reopen(history: History, group: Group, spans: readonly Span[], now: Moment): void {
  group.verdicts = subtract(group.verdicts, spans);
  for (const finding of history.findings) {
    if (finding.group !== group.name || finding.verdict === 'stalled') continue;
    const rest = subtract([{ begin: finding.begin, end: finding.end }], spans);
    const left = intersect(
      rest,
      group.verdicts.filter(({ reason }) => reason === finding.reason),
    );
    if (rest[0]?.begin === finding.begin && rest[0].end === finding.end) continue;
    if (left.length === 0) {
      resolve(history, finding, now);
      continue;
    }
    [finding.begin, finding.end] = [left[0]!.begin, left.at(-1)!.end];
    now.publish(finding);
  }
}

export function acknowledge(
  history: History,
  report: ReportOf<'acknowledgement'>,
  now: Moment,
): boolean {
  const finding = history.findings.find(({ id }) => id === report.finding);
  if (finding?.state !== 'open') return false;
  finding.state = 'acknowledged';
  finding.acknowledgement = { by: report.by, at: report.time, note: report.note };
  now.publish(finding);
  const closed = history.findings.filter((it) => it.state !== 'open' && it.verdict !== 'stalled');
  if (closed.length > MOST_OPEN)
    history.findings = keep(history.findings, (it) => it !== closed[0]);
  return true;
}
