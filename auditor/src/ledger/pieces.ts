/** Hashed ranges: how they are added up, lined up between tiers, and kept few. */
import { addSummaries, alignment, type ReportOf } from '@kafka-gatekeeper/audit';
import { firstAfter, overlap, overlapping, type Span } from './spans.ts';
import type { Piece } from './state.ts';

/** The log reader does not read more than this to settle one piece. */
export const LONGEST_READ = 65_536;

export interface Total {
  readonly count: number;
  readonly summary: number;
}

export function partsOf(report: ReportOf<'interval'>): (Span & Total & { markers: number })[] {
  const { offset_begin, offset_end, count, summary } = report;
  let end = offset_begin;
  return (report.parts ?? [[offset_end - offset_begin, count, summary]]).map((part) => {
    const begin = end;
    end += part[0]!;
    return { begin, end, count: part[1]!, summary: part[2]!, markers: part[3] ?? 0 };
  });
}

export function total(parts: readonly Total[]): Total {
  let [count, summary] = [0, 0];
  for (const part of parts) {
    count += part.count;
    summary = addSummaries(summary, part.summary);
  }
  return { count, summary };
}

export function sameContent(a: Total, b: Total): boolean {
  return a.count === b.count && a.summary === b.summary;
}

/** Whether a range must hold a record of this piece, however its records are spread. */
export function surelyHolds(piece: Piece, span: Span): boolean {
  return !piece.conditional && piece.count > piece.end - piece.begin - overlap(piece, span);
}

/** Adds a piece in place of those that it contains. One that would straddle another is left out. */
export function insert(pieces: readonly Piece[], piece: Piece): readonly Piece[] {
  const hit = overlapping(pieces, piece);
  if (hit.some(({ begin, end }) => begin < piece.begin || end > piece.end)) return pieces;
  return pieces.toSpliced(firstAfter(pieces, piece.begin), hit.length, piece);
}

/**
 * The stretches of `served` that equal `produced` between boundaries that both have. A hole in
 * `produced` counts zero: equal totals prove that it held only markers.
 */
export function matchingSpans(served: readonly Piece[], produced: readonly Piece[]): Span[] {
  const splits = (offset: number): boolean =>
    (produced[firstAfter(produced, offset)]?.begin ?? offset) < offset;
  const matches: Span[] = [];
  let from = -1;
  for (const [index, piece] of served.entries()) {
    if (from < 0 || served[index - 1]!.end !== piece.begin) from = splits(piece.begin) ? -1 : index;
    if (from < 0 || splits(piece.end)) continue;
    const span = { begin: served[from]!.begin, end: piece.end };
    const same = sameContent(
      total(served.slice(from, index + 1)),
      total(overlapping(produced, span)),
    );
    if (same) matches.push(span);
    from = -1;
  }
  return matches;
}

/**
 * Joins neighbours until `limit` pieces are left, or no two `mayJoin`. It keeps the boundaries that
 * a later reader is likeliest to share: round ones, and those near `head`.
 */
export function coarsen(
  pieces: readonly Piece[],
  limit: number,
  head: number,
  mayJoin: (a: Piece, b: Piece) => boolean,
): readonly Piece[] {
  if (pieces.length <= limit) return pieces;
  const worth = (index: number): number =>
    alignment(pieces[index]!.begin) / (Math.abs(head - pieces[index]!.begin) + 1);
  const joinable = [...pieces.keys()].filter(
    (at) => at > 0 && mayJoin(pieces[at - 1]!, pieces[at]!),
  );
  const dropped = new Set(
    joinable.sort((a, b) => worth(a) - worth(b)).slice(0, pieces.length - limit),
  );
  const joined: Piece[] = [];
  for (const [index, piece] of pieces.entries()) {
    const before = dropped.has(index) ? joined.pop()! : undefined;
    joined.push(before ? join(before, piece) : piece);
  }
  return joined.slice();
}

function join(a: Piece, b: Piece): Piece {
  return {
    begin: a.begin,
    end: b.end,
    count: a.count + b.count,
    summary: addSummaries(a.summary, b.summary),
    at: Math.max(a.at, b.at),
    conditional: a.conditional || b.conditional,
    waited: a.waited,
  };
}
