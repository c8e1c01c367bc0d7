/** What happens to a partition each time that the log reader has finished a round. */
import { reopen } from './findings.ts';
import { judgeGroup } from './judge.ts';
import { ripenLog } from './log-changes.ts';
import { ripenPositions } from './positions.ts';
import { forgetReconsidered } from './reconsider.ts';
import { watchDeadline } from './stalls.ts';
import { NONE, type History, type Moment } from './state.ts';
import { forgetIdle, tendProduced, tendServed } from './upkeep.ts';

/** A history outlives its topic or policy by this long, in case either comes back. */
const GRACE_MS = 600_000;

/** Nothing is decided while the partition has no leader, as its bounds are not known then. */
export function settle(history: History, now: Moment): void {
  if (history.state !== 'online' && history.state !== 'deleted') return;
  ripenLog(history, now);
  for (const group of history.groups) ripenPositions(history, group, now);
  for (const reader of history.readers) tendServed(history, reader, now);
  tendProduced(history, now);
  // A deletion is believed only once it is ripe: until then, nothing can be read or decided.
  if (history.state === 'deleted' && history.stateAt >= now.horizon) return;
  for (const group of history.groups) {
    judgeGroup(history, group, now);
    watchDeadline(history, group, now);
  }
  for (const reader of history.readers) forgetReconsidered(history, reader, now);
  forgetIdle(history, now);
}

export function isForgettable(history: History, now: Moment): boolean {
  if (history.state === 'online' || history.state === 'offline') return false;
  const open =
    history.state === 'deleted' && history.findings.some(({ state }) => state === 'open');
  return !open && now.clock - history.since > GRACE_MS;
}

/** A broker with stale metadata had denied the topic, which is there after all. */
export function undelete(history: History, now: Moment): void {
  for (const group of history.groups) {
    const gone = group.verdicts.filter(
      ({ reason }) => reason === 'topic-deleted' || reason === 'log-gone',
    );
    reopen(history, group, gone, now);
  }
  [history.expiries, history.expired] = [NONE, Math.min(history.expired, history.start)];
  history.highWatermark = Math.min(history.highWatermark, history.start);
}
