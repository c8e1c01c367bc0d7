/** Gives its verdict to each range that a group, or retention, has passed. */
import type { Reason, Verdict } from '../view/schemas.ts';
import { raise, sameVerdict } from './findings.ts';
import { excuses, probedOwed, producedOwed } from './gaps.ts';
import { ownSpans, readersOf, sharedSpans } from './identity.ts';
import { awaitsSighting, forgetCommits } from './positions.ts';
import { recheckSkips, reconsider } from './reconsider.ts';
import { below, intersect, paint, subtract, union, type Span } from './spans.ts';
import { NONE, type Check, type Group, type History, type Moment, type Reader } from './state.ts';
import { shortenVerdicts } from './upkeep.ts';

export function judgeGroup(history: History, group: Group, now: Moment): void {
  const { start } = group;
  if (start === null) return;
  const readers = readersOf(history, group);
  for (const reader of readers) {
    group.servedTo = Math.max(group.servedTo, reader.served.at(-1)?.end ?? 0);
    const first = reader.group === null ? reader.served[0]?.begin : undefined;
    if (first !== undefined) group.watchedFrom = Math.min(group.watchedFrom ?? Infinity, first);
    if (reader.revisits.length + reader.jumps.length > 0) reconsider(history, group, reader, now);
  }

  group.suspects = NONE;
  if (history.findings.length > 0) recheckSkips(history, group, now);

  const end = Math.max(group.reached, group.retired ? 0 : history.expired);
  const open = subtract(start < end ? [{ begin: start, end }] : [], group.verdicts);
  const judge = new Judge(history, group, readers, now);
  judge.run(subtract(open, history.faults));
  if (group.suspects.length === 0 && !judge.waiting) forgetCommits(group, now);
  shortenVerdicts(group);
}

class Judge {
  /** Some range that the group has passed awaits more evidence. */
  waiting = false;
  readonly #history: History;
  readonly #group: Group;
  readonly #readers: readonly Reader[];
  readonly #now: Moment;
  #rest: readonly Span[] = NONE;

  constructor(history: History, group: Group, readers: readonly Reader[], now: Moment) {
    [this.#history, this.#group, this.#readers, this.#now] = [history, group, readers, now];
  }

  /** Each step takes the offsets that it can decide out of those that are left. */
  run(open: readonly Span[]): void {
    this.#rest = open;
    if (open.length > 0) this.#judgeJumps();
    if (this.#rest.length > 0) this.#judgeServed();
    if (this.#rest.length === 0) return;
    if (awaitsSighting(this.#group)) return this.#wait(this.#rest);
    for (const gap of this.#rest) this.#judgeGap(gap);
  }

  #judgeJumps(): void {
    for (const reader of this.#readers.filter(({ jumps }) => jumps.length > 0)) {
      const jumped = (ripe: boolean): Span[] => {
        const jumps = reader.jumps.filter(({ at }) => at < this.#now.horizon === ripe);
        return intersect(subtract(union(jumps), reader.served), below(this.#group.reached));
      };
      this.#wait(jumped(false));
      for (const gap of this.#take(jumped(true))) this.#convict(gap, 'application');
    }
  }

  #judgeServed(): void {
    const [history, group, { clock }] = [this.#history, this.#group, this.#now];
    // Records that expire after they were fetched can still be committed, unless the topic is gone.
    const uncommitted = subtract(
      union(this.#readers.flatMap((it) => it.served)),
      below(group.reached),
    );
    if (history.state === 'deleted') this.#give(uncommitted, 'unverifiable', 'log-gone');
    else this.#take(uncommitted);

    const owned = this.#readers.map((reader) => ({
      reader,
      own: ownSpans(history, group, reader, clock),
    }));
    const checked = (reader: Reader, own: Span[], wanted: Check['result']): Span[] =>
      intersect(
        own,
        reader.checks.filter(({ result }) => result === wanted),
      );
    for (const { reader, own } of owned) {
      const tier = reader.group === null ? 'consumer' : 'application';
      // The whole piece at once: the hash cannot tell where in it the difference lies.
      for (const span of checked(reader, own, 'corrupt')) {
        if (this.#take([span]).length > 0) this.#find(span, 'corrupt', 'mismatch', tier);
      }
    }
    for (const { reader, own } of owned) this.#give(checked(reader, own, 'matched'), 'complete');
    if (this.#rest.length === 0) return;
    for (const { reader, own } of owned) this.#wait(intersect(own, reader.pieces));
    for (const { reader, own } of owned) {
      this.#give(checked(reader, own, 'rewritten'), 'unverifiable', 'leader-change');
    }
    for (const { own } of owned) this.#give(own, 'delivered');
    for (const { reader } of owned) {
      this.#give(sharedSpans(history, group, reader, clock), 'unverifiable', 'ambiguous-client');
    }
  }

  #judgeGap(gap: Span): void {
    this.#rest = [gap];
    const [history, group] = [this.#history, this.#group];
    if (subtract([gap], history.hollow).length === 0) return this.#give([gap], 'complete');
    for (const [reason, spans] of excuses(history, group, this.#readers, gap, this.#now)) {
      this.#give(spans, 'unverifiable', reason);
    }
    for (const span of this.#rest) this.#convict(span, 'consumer');
  }

  /** Nobody fetched these offsets. That is a finding only if a record stood at one of them. */
  #convict(gap: Span, tier: 'consumer' | 'application'): void {
    const [history, group] = [this.#history, this.#group];
    const deleted = history.state === 'deleted';
    const goneBelow = below(deleted ? Infinity : history.start);
    for (const span of intersect([gap], goneBelow)) {
      if (subtract([span], history.hollow).length === 0) this.#paint(span, 'complete');
      else if (!probedOwed(history, span) && !producedOwed(history, span)) {
        this.#paint(span, 'unverifiable', 'log-gone');
      } else this.#find(span, 'lost', deleted ? 'topic-deleted' : 'expired', tier);
    }
    for (const span of subtract([gap], goneBelow)) {
      if (subtract([span], history.hollow).length === 0) this.#paint(span, 'complete');
      else if (!probedOwed(history, span)) group.suspects = group.suspects.concat([span]);
      else this.#find(span, 'skipped', group.resets.includes(span.end) ? 'reset' : 'seek', tier);
    }
  }

  #take(spans: readonly Span[]): Span[] {
    if (spans.length === 0) return [];
    const taken = intersect(this.#rest, spans);
    if (taken.length > 0) this.#rest = subtract(this.#rest, taken);
    return taken;
  }

  #wait(spans: readonly Span[]): void {
    if (this.#take(spans).length > 0) this.waiting = true;
  }

  #give(spans: readonly Span[], verdict: Verdict, reason?: Reason): void {
    for (const span of this.#take(spans)) this.#paint(span, verdict, reason);
  }

  #paint({ begin, end }: Span, verdict: Verdict, reason?: Reason): void {
    const range = reason ? { begin, end, verdict, reason } : { begin, end, verdict };
    this.#group.verdicts = paint(this.#group.verdicts, range, sameVerdict);
  }

  #find(
    span: Span,
    verdict: 'skipped' | 'lost' | 'corrupt',
    reason: Reason,
    tier: 'consumer' | 'application',
  ): void {
    this.#paint(span, verdict, reason);
    raise(this.#history, this.#group, { ...span, verdict, reason }, tier, this.#now);
  }
}
