import { reopen } from './findings.ts';
import { probedOwed } from './gaps.ts';
import { ownSpans } from './identity.ts';
import { intersect, overlap, subtract, union } from './spans.ts';
import { keep, type Group, type History, type Moment, type Reader } from './state.ts';

/** Later reports can overturn a verdict: a late or repeated fetch, or an application's jump. */
export function reconsider(history: History, group: Group, reader: Reader, now: Moment): void {
  const doubted = group.verdicts.filter(
    (it) => it.reason !== undefined && it.verdict !== 'corrupt',
  );
  const own = ownSpans(history, group, reader, now.clock);
  for (const visit of reader.revisits.filter(({ at }) => at < now.horizon)) {
    // Another group's later fetch, under the same client id, changes nothing for this one.
    const afterFinding = history.findings.some((finding) => {
      return (
        finding.group === group.name && overlap(finding, visit) > 0 && finding.foundAt < visit.time
      );
    });
    const spans = intersect(doubted, afterFinding ? intersect(own, [visit]) : [visit]);
    if (spans.length > 0) reopen(history, group, spans, now);
  }
  const passed = group.verdicts.filter(
    ({ verdict }) => !['skipped', 'lost', 'corrupt'].includes(verdict),
  );
  const jumped = subtract(subtract(union(reader.jumps), reader.served), history.hollow);
  group.verdicts = subtract(group.verdicts, intersect(jumped, passed));
}

/** Once part of a skipped range has been read after all, what is left may be only markers. */
export function recheckSkips(history: History, group: Group, now: Moment): void {
  for (const { group: name, verdict, begin, end } of history.findings) {
    if (name !== group.name || verdict !== 'skipped' || begin < history.start) continue;
    const span = { begin, end };
    if (subtract([span], history.hollow).length === 0) reopen(history, group, [span], now);
    else if (!probedOwed(history, span)) group.suspects = group.suspects.concat([span]);
  }
}

/** Lets go of reports that have had their effect on every group. */
export function forgetReconsidered(history: History, reader: Reader, now: Moment): void {
  reader.revisits = keep(reader.revisits, ({ at }) => at >= now.horizon);
  if (reader.jumps.length === 0) return;
  const group = history.groups.find(({ name }) => name === reader.group);
  reader.jumps = keep(reader.jumps, (jump) => {
    const open = subtract(subtract([jump], group?.verdicts ?? []), history.faults);
    return open.some(({ end }) => end > (group?.start ?? 0));
  });
}
