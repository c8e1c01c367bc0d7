import { newPartition, talliesOf } from '@kafka-gatekeeper/ledger';
import { Attribute, buildBatch } from '@kafka-gatekeeper/wire';
import { expect, test } from 'vitest';
import { addTallies, updateTallies } from '../../packages/ledger/src/tallies.ts';
import { PartitionCounter } from '../src/days/partition-counter.ts';
import { updateCounts } from '../src/days/record-counts.ts';
import { ReadAllowance } from '../src/log-reader/read-allowance.ts';
import { partitionView } from './views.ts';

const MARK = { key: 'kafka-gatekeeper-violations', value: Buffer.from('{"action":"Quarantine"}') };
const COPY = { key: 'kafka-gatekeeper-replay', value: Buffer.from('id') };

interface Writing {
  producer?: number;
  isBad?: (index: number) => boolean;
  via?: 'proxy' | 'bypass' | 'replay';
}

/** A log with what each offset really holds, and the ledger that hears of it from a proxy. */
class Log {
  readonly truth: string[] = [];
  readonly partition = newPartition('billing', 0, { at: 0, clock: 0 });
  bytesRead = 0;
  readonly open = new Map<number, number[]>();
  readonly #batches: { end: number; bytes: Buffer }[] = [];
  readonly #aborted: { producerId: number; firstOffset: number; marker: number }[] = [];
  #at = 0;

  write(count: number, { producer, isBad = () => false, via = 'proxy' }: Writing = {}) {
    const begin = this.truth.length;
    const good = via === 'replay' ? 'copy' : 'good';
    const kinds = Array.from({ length: count }, (_, index) => (isBad(index) ? 'bad' : good));
    const offsets = kinds.map((_, index) => begin + index);
    if (producer) this.open.set(producer, [...(this.open.get(producer) ?? []), ...offsets]);
    this.#append(kinds, producer, producer ? Attribute.transactional : 0);
    if (via === 'bypass') return;
    const marked = offsets.filter((offset) => this.truth[offset] === 'bad');
    const quarantined = marked.map((offset) => [offset, offset + 1, 1]);
    const origin = via === 'replay' ? via : producer ? 'transaction' : 'plain';
    const fact = { begin, parts: [[count, count, 0]], origin, quarantined };
    // The second is a retry.
    addTallies(this.partition, [fact, fact] as never);
  }

  end(producerId: number, how: 'commit' | 'abort') {
    const offsets = this.open.get(producerId)!;
    this.open.delete(producerId);
    if (how === 'abort') {
      this.#aborted.push({ producerId, firstOffset: offsets[0]!, marker: this.truth.length });
      for (const offset of offsets) this.truth[offset] = 'aborted';
    }
    this.#append(['marker'], producerId, Attribute.transactional | Attribute.control);
  }

  rounds(count = 3) {
    this.partition.highWatermark = this.truth.length;
    for (let left = count; left > 0; left--)
      updateTallies(this.partition, { at: ++this.#at, finalBefore: this.#at } as never);
  }

  count(cuts = [0, this.truth.length]) {
    return this.counter().count(cuts);
  }

  counter() {
    const view = partitionView([], { log: { begin: 0, end: this.truth.length } });
    const log = { withheld: async () => () => true, fetch: this.#fetch };
    return new PartitionCounter(view, talliesOf(this.partition), log);
  }

  expected(cuts = [0, this.truth.length]) {
    return cuts.slice(1).map((end, index) => {
      const begin = cuts[index]!;
      const of = (kind: RegExp) =>
        this.truth.slice(begin, end).filter((it) => kind.test(it)).length;
      const records = of(/good|bad|copy/);
      return { begin, end, records, quarantined: of(/bad/), copies: of(/copy/), gone: 0 };
    });
  }

  #append(kinds: string[], producer = -1, attributes: number) {
    const headers = { bad: [MARK], copy: [COPY] };
    const records = kinds.map((kind) => ({ value: Buffer.alloc(1000), headers: headers[kind] }));
    const options = { baseOffset: this.truth.length, producerId: BigInt(producer), attributes };
    this.truth.push(...kinds);
    this.#batches.push({ end: this.truth.length, bytes: buildBatch(records, options) });
  }

  readonly #fetch = async (offset: number, maxBytes: number) => {
    const stable = Math.min(this.truth.length, ...[...this.open.values()].map(([first]) => first!));
    const sent: Buffer[] = [];
    let [bytes, reached] = [0, offset];
    for (const batch of this.#batches.filter(({ end }) => offset < end && end <= stable)) {
      if (sent.length > 0 && bytes + batch.bytes.length > maxBytes) break;
      sent.push(batch.bytes);
      bytes += batch.bytes.length;
      reached = batch.end;
    }
    this.bytesRead += bytes;
    const aborted = this.#aborted.filter((it) => it.marker >= offset && it.firstOffset < reached);
    return { records: Buffer.concat(sent), aborted };
  };
}

test.for(Array.from({ length: 30 }, (_, seed) => seed + 1))(
  'agrees with a look at each record, whoever wrote it (seed %i)',
  async (seed) => {
    let state = seed * 7919;
    const below = (limit: number) => (state = (state * 48271) % 2147483647) % limit;
    const log = new Log();
    const end = (producer: number) => log.end(producer, below(4) === 0 ? 'abort' : 'commit');
    for (let step = 0; step < 300; step++) {
      const producer = below(4);
      const via = producer === 3 ? 'replay' : below(10) === 0 ? 'bypass' : 'proxy';
      if (log.open.has(producer) && below(seed + 1) === 0) end(producer);
      else
        log.write(1 + below(20), {
          producer: producer || undefined,
          via,
          isBad: () => below(9) === 0,
        });
      if (below(20) === 0) log.rounds(1);
    }
    for (const producer of log.open.keys()) end(producer);
    log.rounds();
    const chosen = Array.from({ length: 8 }, () => below(log.truth.length));
    const cuts = [...new Set([...chosen, log.truth.length])].sort((a, b) => a - b);
    expect(await log.count(cuts)).toEqual(log.expected(cuts));
  },
);

test('reads nothing of a flood of bad records, and little where a verdict changes in it', async () => {
  const log = new Log();
  for (let batch = 0; batch < 200; batch++) log.write(50, { isBad: (index) => index % 10 === 3 });
  log.rounds();
  expect(log.partition.tallies.length).toBeLessThanOrEqual(256);
  expect([await log.count(), log.bytesRead]).toEqual([log.expected(), 0]);
  const cuts = [0, 9001, 10_000];
  expect(await log.count(cuts)).toEqual(log.expected(cuts));
  expect(log.bytesRead).toBeLessThan(300_000);
});

test('reads only the markers of committed transactions, and waits for an open one', async () => {
  const log = new Log();
  for (let transaction = 0; transaction < 20; transaction++) {
    log.write(100, { producer: 1 });
    log.end(1, 'commit');
  }
  log.write(100, { producer: 1 });
  log.rounds();
  expect(await log.count()).toEqual(log.expected([0, 2020]));
  expect(log.bytesRead).toBeLessThan(20 * 1100);
});

test('a group that commits seldom does not have its transactions read again', async () => {
  const log = new Log();
  const day = { begin: 0, end: 0, counts: [], groups: [{ ranges: [] }] } as any;
  const update = async () => {
    day.end = log.truth.length;
    day.counts = await updateCounts(day, { begin: 0, end: day.end }, log.counter());
  };
  for (let transaction = 1; transaction <= 400; transaction++) {
    log.write(19, { producer: 1 });
    log.end(1, 'commit');
    log.rounds();
    if (transaction % 100 === 0) await update();
  }
  day.groups[0].ranges = [[0, 7800, 'complete']];
  await update();
  expect(day.counts).toEqual(log.expected([0, 7800, 8000]));
  // Each marker once, and the last ten again.
  expect(log.bytesRead).toBeLessThan(410 * 1100);
});

test('waits for the reports before it reads what has none', async () => {
  const log = new Log();
  log.write(10);
  log.write(10, { via: 'bypass' });
  log.rounds(1);
  expect([await log.count(), log.bytesRead]).toEqual([log.expected([0, 10]), 0]);
  log.rounds(1);
  expect(await log.count()).toEqual(log.expected());
});

test('counting gets only the bytes that the audit leaves', () => {
  let now = 0;
  const allowance = new ReadAllowance(100, () => now);
  allowance.refill();
  for (now = 1000; now <= 20_000; now += 1000) {
    allowance.refill();
    allowance.spend(60);
  }
  now = 20_000;
  // The audit keeps what it has saved up for a burst.
  expect(allowance.takeSpare()).toBe(100 + 20 * 40 - 240);
  expect(allowance.takeSpare()).toBe(0);
});
