/** Takes in what the log reader has seen of a partition's bounds, leaders and offsets. */
import type { ReportOf } from '@kafka-gatekeeper/audit';
import { doubt } from './examine.ts';
import { addFault } from './findings.ts';
import { addPolled, groupNamed } from './positions.ts';
import { below, intersect, paint, subtract } from './spans.ts';
import { append, keep, type History, type Moment } from './state.ts';

type Log = ReportOf<'log'>;
type Bounds = NonNullable<Log['bounds']>;

const MOST_ELECTIONS = 16;
const MOST_EXPIRIES = 32;
const MOST_PROBES = 256;

export function setState(history: History, state: History['state'], now: Moment): void {
  if (history.state === state) return;
  [history.state, history.stateAt, history.since] = [state, now.at, now.clock];
  if (state !== 'deleted') return;
  // What was acknowledged after the last look at the log went with it too.
  history.highWatermark = Math.max(history.highWatermark, history.produced.at(-1)?.end ?? 0);
  expire(history, history.highWatermark, now);
}

export function addLog(history: History, report: Log, now: Moment): void {
  if (report.policy) history.policy = report.policy;

  for (const name of report.policy?.groups ?? []) groupNamed(history, name, now).retired = false;
  if (report.bounds) moveBounds(history, report.bounds, now);
  if (history.epoch !== null) setState(history, report.state, now);

  const committed = new Map(report.committed);
  for (const [name, offset] of committed) {
    const group = groupNamed(history, name, now);
    if (group.polled !== offset) addPolled(group, { offset, time: report.time }, now);
    [group.polled, group.absentAt, group.retired] = [offset, null, false];
  }
  for (const group of report.all_groups ? history.groups : []) {
    if (committed.has(group.name) || group.committed === null) continue;
    group.polled = null;
    group.absentAt ??= now.at;
  }
}

function moveBounds(history: History, bounds: Bounds, now: Moment): void {
  if (history.epoch === null) history.origin = bounds.start;
  const elected = bounds.leader_epoch !== history.epoch;
  if (elected) {
    const earliest = history.epoch === null ? (history.produced[0]?.begin ?? Infinity) : 0;
    for (const [epoch, offset] of bounds.epoch_ends) {
      if (epoch < (history.epoch ?? 0) || offset < earliest) continue;
      // No epoch is said to end below the log's start, so a cut among the deleted records is hidden.
      if (offset <= bounds.start && bounds.end !== history.end) {
        doubt(history, { begin: Math.max(history.start, earliest), end: offset });
      }
      addElection(history, offset, now);
    }
  }
  history.epoch = bounds.leader_epoch;
  history.highWatermark = Math.max(history.highWatermark, bounds.high_watermark);
  history.end = elected ? bounds.end : Math.max(history.end, bounds.end);
  if (bounds.start > history.start) expire(history, bounds.start, now);
  history.start = elected ? bounds.start : Math.max(history.start, bounds.start);
}

function expire(history: History, offset: number, now: Moment): void {
  const { expiries } = history;
  const kept = expiries.length < MOST_EXPIRIES ? expiries : expiries.slice(0, -1);
  history.expiries = append(kept, { offset, at: now.at });
}

/** A new leader writes on from `offset`. After a clean election, that is where the log ended. */
function addElection(history: History, offset: number, now: Moment): void {
  const dropped = { begin: offset, end: history.highWatermark };
  if (dropped.begin < dropped.end && subtract([dropped], history.hollow).length > 0) {
    addFault(history, { ...dropped, verdict: 'lost', reason: 'truncated' }, now);
  }
  // An open blind window has not learnt how far the old leader got, so it lasts until this is ripe.
  if (history.blindAt !== null) history.blindAt = now.at;
  history.highWatermark = Math.min(history.highWatermark, offset);
  history.expired = Math.min(history.expired, offset);
  history.expiries = keep(history.expiries, (mark) => mark.offset <= offset);
  history.hollow = intersect(history.hollow, below(offset));
  history.confirmed = intersect(history.confirmed, below(offset));
  history.owed = keep(history.owed, (each) => each < offset);
  for (const piece of history.produced) if (piece.end > offset) piece.waited ??= 0;
  history.elections = append(
    history.elections,
    { offset, at: now.at, until: null },
    MOST_ELECTIONS,
  );
}

export function addProbe(history: History, report: ReportOf<'probe'>): void {
  const { offset_begin: begin, offset_end: end } = report;
  if (begin < end) history.hollow = paint(history.hollow, { begin, end }).slice(-MOST_PROBES);
  if (report.found && !history.owed.includes(end)) {
    history.owed = append(history.owed, end, MOST_PROBES);
  }
}

/** Takes up the changes of the log that have become ripe. */
export function ripenLog(history: History, now: Moment): void {
  for (const { offset, at } of history.expiries) {
    if (at < now.horizon) history.expired = Math.max(history.expired, offset);
  }
  history.expiries = keep(history.expiries, ({ at }) => at >= now.horizon);

  for (const election of history.elections) {
    if (election.until !== null || election.at >= now.horizon) continue;
    const known = [
      ...history.produced,
      ...history.rivals,
      ...history.readers.flatMap((each) => each.served),
    ];
    election.until = known.reduce((end, span) => Math.max(end, span.end), history.end);
    // The acknowledgements of records that this election dropped may be among the lost reports.
    if (history.blindAt !== null) doubt(history, { begin: election.offset, end: election.until });
  }

  if (history.blindAt !== null) {
    history.blindBelow = Math.max(history.blindBelow, history.end, history.highWatermark);
    if (history.blindAt < now.horizon) history.blindAt = null;
  }
}
