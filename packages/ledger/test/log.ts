/** The partition that a script is about, as the log reader finds it. */
import { addSummaries, type Fact } from '@kafka-gatekeeper/audit';
import type { Question } from '../src/index.ts';

export const PLACE = { topic: 'billing', topic_id: 'AQ', partition: 0 };
const BLOCK = 10;

export function totalsOf(parts: readonly number[][]) {
  return {
    count: parts.reduce((sum, part) => sum + part[1]!, 0),
    summary: parts.reduce((sum, part) => addSummaries(sum, part[2]!), 0),
  };
}

export class Log {
  state: Fact<'log'>['state'] = 'online';
  start = 0;
  /** Each record is its summary. */
  readonly entries: (number | 'marker' | 'compacted')[] = [];
  /** Where each leader epoch but the present one ends. */
  epochEnds: number[] = [];
  inSync = [0, 1, 2];
  #serial = 0;

  get end() {
    return this.entries.length;
  }

  get epoch() {
    return this.epochEnds.length;
  }

  /** No two records are alike, and no two runs of them have the same sum. */
  newRecord() {
    return (++this.#serial) ** 2;
  }

  /** Fills the log up to `end`, unseen by any proxy. */
  append(end: number) {
    while (this.end < end) this.entries.push(this.newRecord());
  }

  /** A new leader takes over, whose log ends at `end`. */
  elect(end = this.end) {
    this.entries.length = end;
    this.epochEnds = [...this.epochEnds.map((it) => Math.min(it, end)), end];
  }

  epochAt(offset: number) {
    return this.epochEnds.filter((end) => end <= offset).length;
  }

  /** The hashes of a range, in blocks that end at multiples of ten. */
  run(begin: number, end: number) {
    const parts: [number, number, number][] = [];
    for (let from = begin; from < end;) {
      const to = Math.min(end, from - (from % BLOCK) + BLOCK);
      const [length, count, summary] = this.#hash(from, to);
      parts.push([length, count, summary]);
      from = to;
    }
    return { begin, parts };
  }

  bounds() {
    const { start, end, epoch, inSync } = this;
    const ends = this.epochEnds.map((it, at): [number, number] => [at, Math.max(it, start)]);
    const leadership = { leader_epoch: epoch, leader: epoch % 3, in_sync: inSync };
    return { start, high_watermark: end, end, epoch_ends: ends, ...leadership };
  }

  answer(question: Question): Fact | undefined {
    const about = { ...PLACE, leader_epoch: this.epoch };
    const begin = question.kind === 'probe' ? question.range.begin : question.cuts[0]!;
    if (begin < this.start) return undefined;
    if (question.kind === 'probe') {
      const record = this.entries.findIndex((it, at) => at >= begin && typeof it === 'number');
      const range = { offset_begin: begin, offset_end: record < 0 ? this.end : record };
      return { kind: 'probe', ...about, ...range, found: record >= 0 };
    }
    const { cuts } = question;
    const parts = cuts.slice(1).map((end, at) => this.#hash(cuts[at]!, end));
    const range = { offset_begin: begin, offset_end: cuts.at(-1)! };
    const reader = { tier: 'broker', client: 'log-reader' } as const;
    return { kind: 'interval', ...reader, ...about, ...range, ...totalsOf(parts), parts };
  }

  #hash(begin: number, end: number): [number, number, number, number] {
    const entries = this.entries.slice(begin, end);
    const records = entries.filter((it) => typeof it === 'number');
    const markers = entries.filter((it) => it === 'marker');
    return [end - begin, records.length, records.reduce(addSummaries, 0), markers.length];
  }
}
