/** Holds the other tiers' hashes against what the log reader has read. */
import type { ReportOf } from '@kafka-gatekeeper/audit';
import { addFault } from './findings.ts';
import { isCredited } from './identity.ts';
import { insert, partsOf, sameContent, total } from './pieces.ts';
import { intersect, overlapping, paint, subtract, union, type Span } from './spans.ts';
import { keep, type Check, type History, type Moment, type Piece, type Reader } from './state.ts';

const MOST_CHECKS = 256;

type Stored = ReturnType<typeof partsOf>;

export function examine(history: History, report: ReportOf<'interval'>, now: Moment): void {
  const stored = partsOf(report);
  const survives = (piece: Piece): boolean => examineProduced(history, piece, stored, now);
  // From the top, where a truncation shows most clearly.
  history.produced = history.produced.toReversed().filter(survives).toReversed();
  history.rivals = keep(history.rivals, (rival) => {
    if (!survives(rival)) return false;
    if (rival.waited !== null) return true;
    if (overlapping(history.produced, rival).every(({ waited }) => waited === null)) {
      history.produced = insert(history.produced, rival);
    }
    return false;
  });
  for (const reader of history.readers) {
    reader.pieces = keep(reader.pieces, (piece) => {
      const parts = tiling(stored, piece);
      // An unripe piece may yet get its producer's report.
      if (!parts || piece.at >= now.horizon) return true;
      examineServed(history, reader, piece, parts);
      return false;
    });
  }
}

function tiling(stored: Stored, span: Span): Stored | undefined {
  const parts = overlapping(stored, span);
  return parts[0]?.begin === span.begin && parts.at(-1)!.end === span.end ? parts : undefined;
}

/** Compaction takes records out, so hashes differ by right unless every offset is still there. */
function isWhole(parts: Stored): boolean {
  return parts.every(({ begin, end, count, markers }) => count + markers === end - begin);
}

/** Returns false for a piece that the log contradicts. */
function examineProduced(history: History, piece: Piece, stored: Stored, now: Moment): boolean {
  const parts = tiling(stored, piece);
  if (!parts) return true;
  const { begin, end } = piece;
  if (sameContent(piece, total(parts))) {
    piece.waited = null;
    history.confirmed = paint(history.confirmed, { begin, end }).slice(-MOST_CHECKS);
    return true;
  }
  // An election that explains the difference may not have been reported yet.
  if (piece.at >= now.horizon) return true;
  if (!isWhole(parts) || piece.count !== end - begin) {
    giveUp(history, piece);
    return true;
  }
  if (isTruncated(history, piece)) addTruncation(history, piece, now);
  else addFault(history, { begin, end, verdict: 'corrupt', reason: 'mismatch' }, now);
  return false;
}

/** The log cannot settle this piece. After an election, or for a rival, that leaves open whether it survived. */
export function giveUp(history: History, piece: Piece): void {
  const contested = isContested(history, piece);
  if (piece.waited !== null && (contested || history.rivals.includes(piece))) {
    const from = contested ? Math.min(...history.elections.map(({ offset }) => offset)) : 0;
    doubt(history, { begin: Math.max(piece.begin, from), end: piece.end });
  }
  piece.waited = null;
}

export function doubt(history: History, span: Span): void {
  if (span.begin < span.end) history.unproven = paint(history.unproven, span).slice(-MOST_CHECKS);
}

function isContested(history: History, { begin, end }: Span): boolean {
  return history.elections.some(({ offset, until }) => offset < end && begin < (until ?? Infinity));
}

/** A piece that spans an election may differ on either side of it, unless more is known lost. */
function isTruncated(history: History, piece: Span): boolean {
  const spansElection = history.elections.some(
    ({ offset }) => piece.begin < offset && offset < piece.end,
  );
  const known = history.faults.some(
    ({ reason, begin, end }) => reason === 'truncated' && begin <= piece.end && piece.begin < end,
  );
  return isContested(history, piece) && (known || !spansElection);
}

/** Of an acknowledged piece that is not in the log, what lies past the last election is gone. */
export function addTruncation(history: History, { begin, end }: Span, now: Moment): void {
  const cuts = history.elections.map(({ offset }) => offset).filter((offset) => offset < end);
  if (cuts.length === 0) return;
  const lost = { begin: Math.max(begin, ...cuts), end };
  addFault(history, { ...lost, verdict: 'lost', reason: 'truncated' }, now);
  // An earlier election may have dropped the start of the piece too.
  const earlier = { begin: Math.max(begin, Math.min(...cuts)), end: lost.begin };
  if (isContested(history, earlier)) doubt(history, earlier);
}

function examineServed(history: History, reader: Reader, piece: Piece, parts: Stored): void {
  const { begin, end } = piece;
  const logged = total(parts);
  if (sameContent(piece, logged)) {
    const onlyMarkers = parts.filter((part) => part.markers === part.end - part.begin);
    const vouched = union([...history.confirmed, ...onlyMarkers]);
    for (const span of intersect([{ begin, end }], vouched)) {
      addCheck(reader, { ...span, result: 'matched' });
    }
  } else if (isWhole(parts) && isContested(history, piece)) {
    addCheck(reader, { begin, end, result: 'rewritten' });
  } else if (isWhole(parts) && piece.count === logged.count) {
    addCheck(reader, { begin, end, result: 'corrupt' });
    // An application's word may come after the gateway's, which found nothing wrong.
    for (const group of history.groups.filter((each) => isCredited(reader, each))) {
      group.verdicts = subtract(group.verdicts, [piece]);
    }
  }
}

/** The first result stands, unless a later one is corrupt. */
export function addCheck(reader: Reader, check: Check): void {
  for (const part of check.result === 'corrupt' ? [check] : subtract([check], reader.checks)) {
    reader.checks = paint(reader.checks, part, (a, b) => a.result === b.result);
  }
  if (reader.checks.length > MOST_CHECKS) reader.checks = reader.checks.slice(-MOST_CHECKS);
}
