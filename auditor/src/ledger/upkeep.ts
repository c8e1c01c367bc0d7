/** Each round, compares what can be compared, and lets go of the rest, so that memory is flat. */
import { addCheck, addTruncation, giveUp } from './examine.ts';
import { sameVerdict } from './findings.ts';
import { isCredited, isUnclaimed } from './identity.ts';
import { coarsen, matchingSpans } from './pieces.ts';
import { overlapping, paint, size } from './spans.ts';
import {
  keep,
  NONE,
  type Group,
  type History,
  type Moment,
  type Piece,
  type Reader,
} from './state.ts';

/** Acknowledged pieces that every group has passed serve only a group that starts later. */
const PASSED_PIECES = 12;
const UNREAD_PIECES = 256;
const SERVED_PIECES = 256;
/** Rounds after which a piece that nothing has settled goes uncompared. */
const SERVED_PATIENCE = 24;
const PRODUCED_PATIENCE = 240;
const IDLE_READER_MS = 3_600_000;
const IDLE_GROUP_MS = 86_400_000;
const MOST_UNCLAIMED = 256;
const MOST_VERDICTS = 128;

export function compareServed(history: History, reader: Reader): void {
  const matches = matchingSpans(reader.pieces, history.produced);
  for (const span of matches) addCheck(reader, { ...span, result: 'matched' });
  const rest = keep(reader.pieces, (piece) => overlapping(matches, piece).length === 0);
  const head = rest.at(-1)?.end ?? 0;
  const thinned = coarsen(rest, SERVED_PIECES, head, (a, b) => a.end === b.begin);
  reader.pieces = thinned.length > 2 * SERVED_PIECES ? thinned.slice(-SERVED_PIECES) : thinned;
}

export function tendServed(history: History, reader: Reader, now: Moment): void {
  if (reader.pieces.length === 0) return;
  compareServed(history, reader);
  const alwaysRead = history.policy!.full || reader.group !== null;
  reader.pieces = keep(reader.pieces, (piece) => {
    if (piece.at >= now.horizon) return true;
    if (history.state === 'deleted' || piece.begin < history.start) return false;
    const acknowledged = [history.produced, history.confirmed].some(
      (it) => overlapping(it, piece)[0],
    );
    const comparable = alwaysRead || acknowledged || history.rivals.length > 0;
    return comparable && ++piece.waited! <= SERVED_PATIENCE;
  });
}

export function tendProduced(history: History, now: Moment): void {
  const stands = (piece: Piece): boolean => {
    if (piece.at >= now.horizon) return true;
    if (piece.end > history.end && history.state === 'online') {
      addTruncation(history, piece, now);
      return false;
    }
    const unreadable = history.state === 'deleted' || piece.begin < history.start;
    if (piece.waited !== null && (unreadable || ++piece.waited > PRODUCED_PATIENCE)) {
      giveUp(history, piece);
    }
    return true;
  };
  history.produced = keep(history.produced, stands);
  history.rivals = keep(history.rivals, (rival) => stands(rival) && rival.waited !== null);
  thinProduced(history, now.horizon);
}

/** With no horizon, as in a backlog, doubts are given up too. */
export function thinProduced(history: History, horizon: number): void {
  if (history.produced.length <= PASSED_PIECES) return;
  const settled = (piece: Piece): boolean =>
    horizon === Infinity ||
    (piece.at < horizon && piece.waited === null && piece.end <= history.highWatermark);
  const mayJoin = (a: Piece, b: Piece): boolean => settled(a) && settled(b);
  const reading = history.groups.filter(({ start, retired }) => start !== null && !retired);
  const slowest = reading.length === 0 ? 0 : Math.min(...reading.map(({ reached }) => reached));
  const passed = history.produced.filter(({ end }) => end <= slowest);
  const unread = history.produced.slice(passed.length);
  const head = history.produced.at(-1)!.end;
  history.produced = coarsen(passed, PASSED_PIECES, slowest, mayJoin).concat(
    coarsen(unread, UNREAD_PIECES, head, mayJoin),
  );
}

/** Gives up as few `complete` offsets as it can. If that is not enough, the oldest ranges go. */
export function shortenVerdicts(group: Group): void {
  const { verdicts } = group;
  if (verdicts.length <= MOST_VERDICTS) return;
  // Never the newest ranges: they are short only because they still grow.
  const joinable = verdicts.slice(0, -MOST_VERDICTS / 2).filter(({ begin, end, verdict }) => {
    const around = overlapping(verdicts, { begin: begin - 1, end: end + 1 });
    return verdict === 'complete' && around.some((it) => it.verdict === 'delivered');
  });
  for (const range of joinable.sort((a, b) => size([a]) - size([b]))) {
    group.verdicts = paint(group.verdicts, { ...range, verdict: 'delivered' }, sameVerdict);
    if (group.verdicts.length <= MOST_VERDICTS) return;
  }
  group.verdicts = group.verdicts.slice(-MOST_VERDICTS);
  group.start = group.verdicts[0]!.begin;
}

export function forgetIdle(history: History, now: Moment): void {
  const isNeeded = (group: Group): boolean => {
    if (history.policy!.groups.includes(group.name)) return true;
    if (group.committed === null) return now.clock - group.since < IDLE_GROUP_MS;
    const open = history.findings.some((it) => it.group === group.name && it.state === 'open');
    return !group.retired || open || now.clock - group.since < IDLE_READER_MS;
  };
  history.groups = keep(history.groups, isNeeded);

  history.readers = keep(history.readers, (reader) => {
    if (reader.starts.length > 0) {
      const groups = history.groups.filter((group) => isCredited(reader, group));
      if (groups.length > 0 && groups.every(({ start }) => start !== null)) reader.starts = NONE;
    }
    if (now.clock - reader.since < IDLE_READER_MS) return true;
    const end = Math.max(reader.served.at(-1)?.end ?? 0, reader.unseenBelow);
    return history.groups.some((group) => isCredited(reader, group) && group.reached < end);
  });

  if (history.readers.length <= MOST_UNCLAIMED) return;
  const unclaimed = history.readers.filter((reader) => isUnclaimed(history, reader));
  const evicted = unclaimed.sort((a, b) => b.since - a.since).slice(MOST_UNCLAIMED);
  // A group may still lay claim to one of them.
  if (evicted.length > 0) history.blindAt = now.at;
  history.readers = keep(history.readers, (reader) => !evicted.includes(reader));
}
