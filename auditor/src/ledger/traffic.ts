/** Takes in what was acknowledged to producers, and served to consumers. */
import type { ReportOf } from '@kafka-gatekeeper/audit';
import { freshReader } from './fresh.ts';
import { isCredited, remember, sameClient } from './identity.ts';
import { insert, partsOf, sameContent } from './pieces.ts';
import { groupNamed } from './positions.ts';
import { overlap, overlapping, paint, subtract, type Span } from './spans.ts';
import {
  append,
  type History,
  type Moment,
  type Piece,
  type Reader,
  type Source,
} from './state.ts';
import { compareServed, thinProduced } from './upkeep.ts';

const MOST_SPANS = 256;
const MOST_STARTS = 8;
/** Pieces are thinned each round. This bounds them through a backlog, which has no rounds. */
const MOST_PIECES = 1024;

type Interval = ReportOf<'interval'>;

function piecesOf(report: Interval, at: number, waited: number | null): Piece[] {
  if (report.unhashed) return [];
  const conditional = report.conditional === true;
  return partsOf(report).map(({ begin, end, count, summary }) => {
    return { begin, end, count, summary, at, conditional, waited };
  });
}

export function addProduced(history: History, report: Interval, source: Source, now: Moment): void {
  history.producers = remember(history.producers, source, 4);
  for (const piece of piecesOf(report, now.at, history.policy?.full ? 0 : null)) {
    const contested = history.elections.some(({ offset, until }) => {
      return piece.end > offset && piece.begin < (until ?? Infinity);
    });
    if (contested) piece.waited = 0;
    const known = overlapping(history.produced, piece);
    if (known.length === 0) {
      history.produced = insert(history.produced, piece);
    } else if (!known.some((each) => each.begin === piece.begin && sameContent(each, piece))) {
      for (const each of [piece, ...known]) each.waited ??= 0;
      // The wider one takes the place, so that no hole is left around a retry that came first.
      const produced = insert(history.produced, piece);
      history.rivals = history.rivals
        .concat(produced === history.produced ? [piece] : known)
        .slice(-MOST_PIECES);
      history.produced = produced;
    }
  }
  if (history.produced.length > MOST_PIECES) thinProduced(history, Infinity);
}

export function addServed(history: History, report: Interval, source: Source, now: Moment): void {
  const span = { begin: report.offset_begin, end: report.offset_end };
  const reader = readerFor(history, source, report.group ?? null, now);
  if (report.group !== undefined) {
    const group = groupNamed(history, report.group, now);
    // An application's first report may come after the log reader has seen its first commit.
    if (reader.served.length === 0 && group.start !== null)
      group.start = Math.min(group.start, span.begin);
  }

  const repeated = reader.served.reduce((sum, each) => sum + overlap(each, span), 0);
  reader.redelivered += repeated;
  if (repeated === 0) reader.withheld += report.withheld ?? 0;
  if (reader.served.at(-1)?.end !== span.begin) {
    // The first one stays, for a group whose start is not settled until much later.
    const starts = reader.starts.toSpliced(1, Number(reader.starts.length >= MOST_STARTS));
    reader.starts = append(starts, { offset: span.begin, time: report.time });
  }
  reader.served = paint(reader.served, span);
  if (reader.served.length > MOST_SPANS) {
    reader.unseenBelow = Math.max(reader.unseenBelow, reader.served[0]!.end);
    reader.served = reader.served.slice(1);
  }

  for (const piece of piecesOf(report, now.at, 0)) {
    if (subtract([piece], reader.checks).length > 0) reader.pieces = insert(reader.pieces, piece);
  }
  if (reader.pieces.length > MOST_PIECES) compareServed(history, reader);

  const from = report.skipped_from;
  if (reader.group !== null && from !== undefined && from < span.begin) {
    reader.jumps = append(reader.jumps, { begin: from, end: span.begin, at: now.at }, MOST_SPANS);
  }
  noteRevisit(history, reader, { ...span, at: now.at, time: report.time });
}

function noteRevisit(history: History, reader: Reader, visit: Span & { at: number; time: number }) {
  for (const group of history.groups) {
    if (!isCredited(reader, group)) continue;
    // A member that only ever fetches, as under exactly-once processing, must not lose its tie.
    const tie = group.ties.findLast((each) => sameClient(each, reader.via[0]!));
    if (tie) group.ties = remember(group.ties, tie, Infinity);
    const judged = overlapping(group.verdicts, visit);
    if (judged.some(({ reason }) => reason !== undefined) && reader.revisits.at(-1) !== visit) {
      reader.revisits = append(reader.revisits, visit, MOST_SPANS);
    }
  }
}

export function readerFor(
  history: History,
  source: Source,
  group: string | null,
  now: Moment,
): Reader {
  let reader = history.readers.find(({ group: own, via: [known] }) => {
    if (own !== null || group !== null) return own === group;
    return known!.software === source.software && sameClient(known!, source);
  });
  if (!reader) {
    reader = freshReader(source, group, now);
    history.readers = append(history.readers, reader);
  }
  reader.via = remember(reader.via, source, 3);
  reader.since = now.clock;
  return reader;
}
