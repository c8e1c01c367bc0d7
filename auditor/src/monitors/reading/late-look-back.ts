/**
 * Gives a history to monitors that are added to a topic which is already being read. They read the
 * past on a timeline of their own, so the others neither wait nor count a record twice. Once both
 * timelines are at the same place, the two states become one.
 */
import { isDeepStrictEqual } from 'node:util';
import {
  lookBackMs,
  MemoryBudget,
  TopicMonitors,
  type MonitoredRule,
  type SavedMonitor,
  type SavedRule,
  type TimelineState,
  type TopicState,
} from '@kafka-gatekeeper/monitors';

/** Which monitors there are, and what each counts. */
export type Roster = readonly ({ rule: string } & Pick<SavedMonitor, 'name' | 'meaning'>)[];

export function rosterOf(saved: readonly SavedRule[]): Roster {
  return saved.flatMap(({ name: rule, monitors }) =>
    monitors.map(({ name, meaning }) => ({ rule, name, meaning })),
  );
}

export function declaredRoster(rules: readonly MonitoredRule[]): Roster {
  const blank = { topic: '', secret: '', from: { time: 0, offsets: [] } };
  return rosterOf(new TopicMonitors({ ...blank, rules, budget: new MemoryBudget(0) }).save().rules);
}

/**
 * The rules, with only those monitors that have no history and could use one. `unique` is left
 * out: it judges from its first record on, and its keys of the past could use up the budget.
 */
export function addedSince(before: Roster, rules: readonly MonitoredRule[]): MonitoredRule[] {
  const now = declaredRoster(rules);
  const isIn = (roster: Roster, entry: Roster[number]): boolean =>
    roster.some((other) => isDeepStrictEqual(other, entry));
  const gone = before.filter((entry) => !isIn(now, entry));
  const wasRenamed = ({ rule, meaning }: Roster[number]): boolean =>
    gone.some((old) => old.rule === rule && old.meaning === meaning);
  const added = now.filter((entry) => !isIn(before, entry) && !wasRenamed(entry));

  return rules
    .map(({ name, spec }) => {
      const names = added.filter(({ rule }) => rule === name).map((entry) => entry.name);
      const monitors = spec.monitors?.filter((each) => names.includes(each.name) && !each.unique);
      return { name, spec: { ...spec, monitors } };
    })
    .filter((rule) => lookBackMs([rule]) > 0);
}

/** Tells the added monitors what the others know of the time that is still to be read. */
export function shareTimeline(added: TopicMonitors, { marks, outages }: TimelineState): void {
  for (const [from, to] of outages) added.outage(from, to);
  for (const mark of marks) added.mark(mark);
}

/** The state of all monitors with the added ones' history. Undefined unless both have read as far. */
export function joinedState(all: TopicState, added: TopicState): TopicState | undefined {
  const placeOf = ({ positions, marks }: TopicState): unknown => [positions, marks[0]!.time];
  if (!isDeepStrictEqual(placeOf(all), placeOf(added))) return undefined;
  const rules = all.rules.map((rule) => {
    const late = added.rules.find(({ name }) => name === rule.name)?.monitors ?? [];
    const monitors = rule.monitors.map((own) => late.find(({ name }) => name === own.name) ?? own);
    return { ...rule, monitors };
  });
  return { ...all, rules };
}
