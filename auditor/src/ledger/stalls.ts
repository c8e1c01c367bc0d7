import { raise, resolve } from './findings.ts';
import { probedOwed } from './gaps.ts';
import { startOf } from './positions.ts';
import { firstAfter } from './spans.ts';
import type { Group, History, Moment } from './state.ts';

export function isRequired(history: History, group: Group): boolean {
  return history.policy!.groups.includes(group.name);
}

/** The first offset that the group may still be owed. */
function nextOwed(history: History, group: Group, now: Moment): number {
  const committed = group.marks.at(-1)?.offset ?? group.reached;
  const position = Math.max(committed, startOf(history, group, now.clock) ?? 0, history.start);
  const hollow = history.hollow[firstAfter(history.hollow, position)];
  return hollow && hollow.begin <= position ? hollow.end : position;
}

/** Any group can be stalled, but only a required one makes a finding: others may stop at will. */
export function watchDeadline(history: History, group: Group, now: Moment): void {
  const required = isRequired(history, group);
  const reading = history.state === 'online' && !group.retired;
  const owes = reading && (required || group.committed !== null);
  const position = owes ? nextOwed(history, group, now) : Infinity;
  const end = history.highWatermark;

  if (position >= end) group.behind = null;
  else if (group.behind === null || position >= group.behind.end || group.behind.end > end) {
    group.behind = { end, since: now.clock, position, stillSince: now.clock };
  } else if (position !== group.behind.position) {
    [group.behind.position, group.behind.stillSince] = [position, now.clock];
  }

  const { behind } = group;
  const overdue = behind !== null && now.clock - behind.since > history.policy!.deadline_ms;
  // A tail of markers or aborted records is never committed past, and must not look like a stall.
  group.stalled = overdue && (group.stalled || probedOwed(history, { begin: position, end }));

  const finding = history.findings.find(
    (it) => it.group === group.name && it.verdict === 'stalled',
  );
  if (!group.stalled || !required) {
    if (finding) resolve(history, finding, now);
  } else if (finding) {
    [finding.begin, finding.end] = [position, end];
  } else {
    const fault = { begin: position, end, verdict: 'stalled', reason: 'deadline' } as const;
    raise(history, group, fault, 'consumer', now);
  }
}
