/** Holds the audit's findings and verdicts against the truth of a finished history. */
import { parseReport } from '@kafka-gatekeeper/audit/schema';
import { Ledger } from '../../src/ledger/ledger.ts';
import { viewOf } from '../../src/view/of-history.ts';
import type { Finding, JudgedRange, Reason } from '../../src/view/schemas.ts';
import type { Group } from './group.ts';
import { range, type Log } from './log.ts';
import { DEADLINE_MS, type Fault, type World } from './world.ts';

/** The faults that can account for each reason to say "unverifiable". */
const LOSE_REPORTS: Fault[] = ['kill-proxy', 'cut-off-proxy', 'overload', 'recreate'];
const CAUSES: Partial<Record<Reason, Fault[]>> = {
  'blind-window': [...LOSE_REPORTS, 'bypass'],
  bypass: [...LOSE_REPORTS, 'bypass'],
  'ambiguous-client': [...LOSE_REPORTS, 'shared-id'],
  'leader-change': [
    ...LOSE_REPORTS,
    'unclean-election',
    'corrupt-fetch',
    'compaction',
    'retention',
    'direct-producer',
  ],
  'log-gone': ['retention', 'recreate'],
};

/** What the audit shows of one group, and the last leader epoch that it got to see. */
interface Seen {
  ranges: JudgedRange[];
  blindBelow: number;
  epoch: number | null;
}

export class Tally {
  histories = 0;
  findings = 0;
  /** Offsets, for each group. */
  judged = 0;
  unverifiable = 0;
  judgedHealthy = 0;
  unverifiableHealthy = 0;
  /** Records that a group never got, and of those the ones that a finding names. */
  losses = 0;
  lossesFound = 0;
  readonly lossesExcused: Partial<Record<string, number>> = {};
  readonly errors: string[] = [];
}

export function compare(world: World, tally: Tally): void {
  const { auditor } = world;
  tally.histories++;
  tally.findings += new Set(auditor.raised.map(({ id }) => id)).size;
  const claimed = new Map<string, Finding>();
  for (const finding of auditor.raised) {
    // A finding that has only shrunk claims nothing new.
    const before = claimed.get(finding.id);
    if (before && before.begin <= finding.begin && finding.end <= before.end) continue;
    claimed.set(finding.id, finding);
    if (!isTrue(world, finding)) {
      const { verdict, reason, group, begin, end } = finding;
      tally.errors.push(`false finding: ${group} ${begin}-${end} ${verdict} ${reason}`);
    }
  }

  for (const log of world.logs) {
    const history = auditor.ledger.histories().find(({ topicId }) => topicId === log.topicId);
    // A topic can come and go between two looks at the cluster.
    if (!history?.policy) continue;
    const view = viewOf(history, auditor.ledger.clock);
    for (const group of world.groups) {
      const ranges = view.groups.find((it) => it.group === group.name)?.ranges ?? [];
      const seen = { ranges, blindBelow: view.blindBelow, epoch: history.epoch };
      compareGroup(world, log, group, seen, tally);
    }
  }

  if (!world.has('kill-auditor')) return;
  const replayed = new Ledger(0, 1);
  world.reports.forEach((report, at) => replayed.apply(at, parseReport(report)));
  const [one, other] = [replayed, auditor.ledger].map((it) => JSON.stringify([...it.histories()]));
  if (one !== other) tally.errors.push('a replay of the reports gives another ledger');
}

function isTrue(world: World, finding: Finding): boolean {
  const log = world.logs.find(({ topicId }) => topicId === finding.topicId)!;
  const truth = world.groups.find(({ name }) => name === finding.group)?.truths.get(log);
  const offsets = range(finding.begin, finding.end);
  // A topic can be deleted before anybody has seen that it was truncated.
  const dropped = (it: number): boolean =>
    finding.reason === 'topic-deleted' && log.truncated.has(it);
  const missed = (it: number): boolean =>
    truth![truth!.bypassSeenAt < finding.foundAt ? 'passedUnread' : 'passed'].has(it) ||
    dropped(it);
  if (finding.verdict === 'stalled') return truth!.longestWait > DEADLINE_MS - 10_000;
  if (finding.verdict === 'corrupt')
    return offsets.some((it) => log.corrupted.has(it) || log.truncated.has(it));
  if (finding.reason === 'truncated') {
    // The range ends with a hashed block, which can hold a later leader's records too.
    // Content that changes just after an election cannot be told from a truncation.
    return log.truncated.has(finding.begin) || offsets.some((it) => log.corrupted.has(it));
  }
  return offsets.every(missed) && offsets.some((it) => log.everOwed.has(it));
}

function compareGroup(
  world: World,
  log: Log,
  group: Group,
  { ranges, blindBelow, epoch }: Seen,
  tally: Tally,
): void {
  const truth = group.truths.get(log);
  if (truth?.start === undefined) return;
  const healthy = world.faults.size === 0;
  const fail = (offset: number, what: string): void => {
    tally.errors.push(`${group.name} at ${offset} of ${log.topicId}: ${what}`);
  };
  const explained = (reason: Reason): boolean => CAUSES[reason]!.some((it) => world.has(it));

  for (const offset of range(truth.start, log.end)) {
    const found = ranges.find(({ begin, end }) => begin <= offset && offset < end);
    const { verdict = 'unlisted', reason } = found ?? {};
    tally.judged++;
    if (healthy) tally.judgedHealthy++;
    if (healthy && verdict !== 'complete') return fail(offset, `${verdict} in a healthy history`);
    if (verdict === 'unverifiable') {
      tally.unverifiable++;
      if (healthy) tally.unverifiableHealthy++;
      if (!explained(reason!)) return fail(offset, `${reason} with no cause`);
    }
    if (verdict === 'pending' && log === world.log && offset < truth.reached)
      return fail(offset, 'still pending');

    const missed =
      log.owed.has(offset) &&
      truth.passed.has(offset) &&
      !truth.served.has(offset) &&
      !truth.readDirectly.has(offset);
    // Deleting a topic hides its last election. What the group had been served is no loss to it.
    const harmless = log !== world.log && epoch !== log.epoch && truth.served.has(offset);
    if (!missed && (harmless || !log.truncatedAcknowledged.has(offset))) continue;
    tally.losses++;
    if (['skipped', 'lost', 'corrupt'].includes(verdict)) {
      tally.lossesFound++;
      continue;
    }
    // Nobody can know how far a log went that was cut inside a blind window.
    const blind = (missed ? offset : log.truncatedAcknowledged.get(offset)!) < blindBelow;
    const excuse = verdict === 'unverifiable' ? reason : unseen(world, verdict, blind);
    if (excuse === undefined) return fail(offset, `a loss is shown as ${verdict}`);
    tally.lossesExcused[excuse] = (tally.lossesExcused[excuse] ?? 0) + 1;
  }
}

/** Why a loss may be neither named nor called unverifiable. */
function unseen(world: World, verdict: string, blind: boolean): string | undefined {
  const startHidden = [...LOSE_REPORTS, 'bypass', 'shared-id'] as const;
  if (verdict === 'unlisted' && startHidden.some((fault) => world.has(fault)))
    return 'before its first known position';
  return blind ? 'unnoticed, in a declared blind window' : undefined;
}
