/** What the ledger needs read from the log before it can go on. */
import { probedOwed, producedOwed } from './gaps.ts';
import { isUnclaimed } from './identity.ts';
import { LONGEST_READ } from './pieces.ts';
import { overlap, overlapping, subtract, union, type Span } from './spans.ts';
import type { Group, History, Piece } from './state.ts';

const OFFSETS_PER_QUESTION = 20_000;
const PIECES_PER_QUESTION = 500;

export type Question =
  /** Where is the first record here that a consumer is owed? */
  | { kind: 'probe'; span: Span; urgent: boolean }
  /** What are the count and the summary between each two of these offsets? */
  | { kind: 'hash'; cuts: number[] };

export function questionsOf(history: History, clock: number): Question[] {
  if (history.state !== 'online') return [];
  const probes = new Map<number, Question>();
  const ask = (span: Span, urgent: boolean): void => {
    const [unknown] = subtract([span], history.hollow);
    if (unknown) probes.set(unknown.begin, { kind: 'probe', span: unknown, urgent });
  };
  for (const group of history.groups) {
    const unread = unreadTail(history, group, clock);
    if (unread) ask(unread, false);
  }
  for (const span of history.groups.flatMap(({ suspects }) => suspects)) ask(span, true);
  return [...probes.values(), ...hashQuestions(history)];
}

/** Learns early whether a resting group is owed anything: after retention, nobody can tell. */
function unreadTail(history: History, { behind, stalled }: Group, clock: number): Span | undefined {
  if (behind === null || stalled) return undefined;
  const tail = { begin: behind.position, end: history.highWatermark };
  if (tail.begin >= tail.end || probedOwed(history, tail)) return undefined;
  const nearDeadline = clock - behind.since > history.policy!.deadline_ms / 2;
  const resting = behind.stillSince < clock;
  return nearDeadline || (resting && !producedOwed(history, tail)) ? tail : undefined;
}

function hashQuestions(history: History): Question[] {
  const readable = ({ begin, end }: Span): boolean =>
    begin >= history.start && end <= history.highWatermark && end - begin <= LONGEST_READ;
  const waiting = (piece: Piece): boolean => Boolean(piece.waited) && readable(piece);

  // A served piece is read together with the acknowledged ones that it touches.
  const bundles: Piece[][] = [...history.produced, ...history.rivals]
    .filter(waiting)
    .map((it) => [it]);
  for (const reader of history.readers) {
    const pieces = reader.pieces.filter(waiting);
    if (pieces.length === 0 || isUnclaimed(history, reader)) continue;
    for (const piece of pieces) {
      const rivals = history.rivals.filter((rival) => overlap(rival, piece) > 0);
      const produced = [...overlapping(history.produced, piece), ...rivals];
      if (produced.some(({ begin, end }) => end - begin > LONGEST_READ)) continue;
      bundles.push([piece, ...produced.filter(readable)]);
    }
  }

  const questions: Question[] = [];
  let batch: Piece[] = [];
  const close = (): void => {
    const cuts = [...new Set(batch.flatMap(({ begin, end }) => [begin, end]))].sort(
      (a, b) => a - b,
    );
    for (const { begin, end } of union(batch)) {
      questions.push({ kind: 'hash', cuts: cuts.filter((cut) => begin <= cut && cut <= end) });
    }
    batch = [];
  };
  for (const bundle of bundles.sort((a, b) => a[0]!.begin - b[0]!.begin)) {
    const far = batch[0] && bundle[0]!.begin - batch[0].begin >= OFFSETS_PER_QUESTION;
    if (far || batch.length >= PIECES_PER_QUESTION) close();
    batch.push(...bundle);
  }
  close();
  return questions;
}
