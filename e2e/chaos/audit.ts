/**
 * Compares the audit's verdicts with what really happened, and marks where faults may leave offsets
 * unverifiable.
 */
import {
  checkAudit,
  committedOffset,
  dumpReports,
  fetchAudit,
  logEnd,
  rangesOf,
  type ShownAudit,
  type Truth,
  waitFor,
  wireClient,
} from '../src/index.ts';
import { ACTIONS, PATIENCE, type System } from './system.ts';

export const MOST_UNVERIFIABLE_PERCENT = 2;

/**
 * The reasons for an unverifiable range that a killed proxy, a cut connection or a leader election
 * can cause.
 */
const ROUGH_REASONS = ['blind-window', 'prefetch', 'leader-change'];

/** Waits for verdicts on all that the groups have committed by now, and returns those offsets. */
export async function awaitVerdicts(system: System, truths: Truth[]): Promise<number[]> {
  using broker = wireClient(system.kafka.bootstrap);
  const committed = await Promise.all(truths.map((truth) => committedOffset(broker, truth)));
  async function judged(): Promise<boolean> {
    const audit = await fetchAudit(system.auditorUrl);
    return truths.every((truth, index) => {
      const last = rangesOf(truth, audit).findLast(({ verdict }) => verdict !== 'pending');
      return (last?.end ?? 0) >= committed[index]!;
    });
  }
  await waitFor('the audit to judge what is committed', judged, PATIENCE);
  return committed;
}

/**
 * Allows unverifiable offsets after a run of ROUGH_FAULTS, which can destroy audit reports. The
 * allowed range goes from the committed offset before the first fault to the log end offset after
 * the last. No other offset may be unverifiable.
 */
export async function excuseRoughStretch(
  system: System,
  truths: Truth[],
  committedBefore: number[],
): Promise<void> {
  using broker = wireClient(system.kafka.bootstrap);
  for (const [index, truth] of truths.entries()) {
    const end = await logEnd(broker, truth.topic, truth.partition);
    const stretch = { begin: committedBefore[index]!, end };
    truth.excuses.push({ ...stretch, reasons: ROUGH_REASONS });
    truth.unhashed.push(stretch);
  }
}

/**
 * Returns the audit as soon as it agrees with what really happened, or else as it is after a
 * minute.
 */
export async function finalAudit(system: System, truths: Truth[]): Promise<ShownAudit> {
  await awaitVerdicts(system, truths);
  async function sound(): Promise<ShownAudit | false> {
    const audit = await fetchAudit(system.auditorUrl);
    return truths.every((truth) => checkAudit(truth, audit).length === 0) && audit;
  }
  const options = { timeoutMs: 60_000, intervalMs: 2000 };
  const audit = await waitFor('a sound audit', sound, options).catch(() =>
    fetchAudit(system.auditorUrl),
  );
  for (const topic of ACTIONS) {
    await dumpReports(system.kafka.bootstrap, 'kafka-gatekeeper.reports', topic);
  }
  return audit;
}

/** Counts the offsets that are no longer pending, by verdict and reason. */
export function countVerdicts(truths: Truth[], audit: ShownAudit): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const { begin, end, verdict, reason } of truths.flatMap((it) => rangesOf(it, audit))) {
    if (verdict === 'pending') continue;
    const name = reason ? `${verdict} ${reason}` : verdict;
    counts[name] = (counts[name] ?? 0) + end - begin;
  }
  return counts;
}

export function unverifiablePercent(truths: Truth[], audit: ShownAudit): number {
  let [all, unverifiable] = [0, 0];
  for (const [name, count] of Object.entries(countVerdicts(truths, audit))) {
    all += count;
    if (name.startsWith('unverifiable')) unverifiable += count;
  }
  return (100 * unverifiable) / all;
}

/**
 * Counts the injected skips that made a consumer miss a record (`real`), and how many of those the
 * audit reports as skipped for every missed record (`named`).
 */
export function countSkips(truths: Truth[], audit: ShownAudit): { real: number; named: number } {
  const counts = { real: 0, named: 0 };
  for (const truth of truths) {
    const skipped = rangesOf(truth, audit).filter(({ verdict }) => verdict === 'skipped');
    for (const { begin, end } of truth.gaps) {
      const offsets = Array.from({ length: end - begin }, (_, index) => begin + index);
      const missed = offsets.filter((offset) => truth.isOwed(offset) && !truth.handed.has(offset));
      if (missed.length === 0) continue;
      counts.real++;
      if (missed.every((at) => skipped.some((it) => it.begin <= at && at < it.end))) counts.named++;
    }
  }
  return counts;
}
