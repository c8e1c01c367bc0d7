import { once } from 'node:events';
import { createServer } from 'node:net';
import { createSecureContext } from 'node:tls';
import { VerdictCounts } from '@kafka-gatekeeper/rules';
import { ownerLabel } from '@kafka-gatekeeper/service';
import { expect, onTestFinished, test, vi } from 'vitest';
import { violationsHeader } from '@kafka-gatekeeper/stored';
import { DeadLetterWriter } from '../src/dead-letters/writer.ts';
import { Metrics } from '../src/metrics/metrics.ts';
import { RecordSeries } from '../src/metrics/record-series.ts';
import { dial } from '../src/net/dial.ts';
import { writeRefusal } from '../src/produce/refusal.ts';
import { FrameMemory } from '../src/relay/frame-memory.ts';
import { InFlight } from '../src/relay/in-flight.ts';

const MIB = 1 << 20;
const violation = { rule: 'r', check: 'c', reason: 'type', owner: 'o', message: 'm' };
const validator = { namedOwners: new Set() };

function batchOf(topic, badOwners, valid) {
  const counts = new VerdictCounts();
  const bad = badOwners.map((owner) => ({
    verdict: { owner, violations: [{ ...violation, owner }] },
  }));
  for (const { verdict } of bad) counts.add(verdict);
  for (const [owner, records] of valid) {
    for (let index = 0; index < records; index++) counts.add({ owner, violations: [] });
  }
  return { topic, validator, counts, bad };
}
const countValid = (counts, topic, owner, now) =>
  counts.count(batchOf(topic, [], [[owner, 1]]), now);
const countBad = (counts, topic, owners, now, valid = new Map()) =>
  counts.count(batchOf(topic, owners, valid), now);
const ownersOf = (counts, topic) => [...counts.topics.get(topic).owners.keys()];

test('a broker has 5 s to answer a new connection', async () => {
  const mute = createServer().listen(0, '127.0.0.1');
  await once(mute, 'listening');
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void (vi.useRealTimers(), mute.close()));
  const address = { host: '127.0.0.1', port: mute.address().port };
  const directory = { addressOf: () => address, markUnreachable() {}, async refresh() {} };
  // Only a TLS handshake can be left hanging on loopback.
  const dialled = dial(1, directory, { current: { context: createSecureContext() } });
  const [peer] = await once(mute, 'connection');
  peer.resume();

  vi.advanceTimersByTime(4999);
  expect(vi.getTimerCount()).toBe(1);
  vi.advanceTimersByTime(1);
  await expect(dialled).rejects.toThrow('no answer in 5000 ms');
});

test('a connection may have 1,024 requests in flight before it has to wait', () => {
  const inFlight = new InFlight();
  for (let id = 0; id < 1024; id++) inFlight.add(id, {});
  expect(inFlight.full).toBe(false);
  inFlight.add(1024, {});
  expect(inFlight.full).toBe(true);
  inFlight.take();
  expect(inFlight.full).toBe(false);
});

test.each([
  ['ordinary', 2 * MIB, { small: true, leastOrdinary: false, ordinary: false, large: true }],
  ['large', 2 * MIB + 1, { small: true, leastOrdinary: true, ordinary: true, large: false }],
])('%s frames wait from one byte past their half of the budget, and no others', (_, size, past) => {
  const memory = new FrameMemory(2 * MIB);
  const sizes = { small: 16_384, leastOrdinary: 16_385, ordinary: 2 * MIB, large: 2 * MIB + 1 };
  const mayGrow = () =>
    Object.fromEntries(
      Object.entries(sizes).map(([name, each]) => [name, memory.open(each).mayGrow(() => {})]),
    );
  const first = memory.open(size);
  first.append(Buffer.alloc(MIB), 0, MIB);
  expect(Object.values(mayGrow())).toEqual([true, true, true, true]);
  first.append(Buffer.alloc(1), 0, 1);
  expect(first.mayGrow(() => {})).toBe(true);
  expect(mayGrow()).toEqual(past);
});

test('a rejection names 1,000 records, and no more', () => {
  const named = (count) => {
    const verdict = { action: 'Reject', owner: 'o', violations: [violation] };
    const response = {};
    writeRefusal(
      response,
      'why',
      Array.from({ length: count }, (_, index) => ({ index, verdict })),
    );
    return response.recordErrors.length;
  };
  expect([named(1000), named(1001)]).toEqual([1000, 1000]);
});

test('the header lists 16 violations in 1 KiB, and counts the rest', () => {
  const header = (violations) => violationsHeader({ action: 'Mark', owner: 'o', violations });
  const omitted = (violations) => JSON.parse(header(violations)).omitted;
  expect([16, 17].map((count) => omitted(Array(count).fill(violation)))).toEqual([undefined, 1]);

  const withCheck = (length) => [{ ...violation, check: 'c'.repeat(length) }];
  const room = 1024 - header(withCheck(0)).length;
  expect([omitted(withCheck(room)), omitted(withCheck(room + 1))]).toEqual([undefined, 1]);
});

test("an owner's label keeps 128 characters", () => {
  expect([128, 129].map((length) => ownerLabel('o'.repeat(length)).length)).toEqual([128, 128]);
});

test('an owner keeps its label until the moment that it expires', () => {
  const counts = new RecordSeries(10);
  countValid(counts, 't', 'o', 5000);
  counts.expire(5000);
  expect(ownersOf(counts, 't')).toEqual(['o']);
  counts.expire(5001);
  expect(ownersOf(counts, 't')).toEqual(['_expired']);
});

test('an owner that expires makes room for another, however often that happens', () => {
  const counts = new RecordSeries(2);
  for (let now = 1; now <= 3; now++) {
    for (const name of ['a', 'b', 'c']) countValid(counts, 't', `${name}${now}`, now);
    const named = ownersOf(counts, 't').filter((name) => name[0] !== '_');
    expect(named).toEqual([`a${now}`, `b${now}`]);
    counts.expire(now + 1);
  }
});

test('a violating owner takes the label of the idlest clean one, and no count is lost', () => {
  const counts = new RecordSeries(3);
  countBad(counts, 't', ['violator'], 1);
  for (const [now, owner] of ['busy', 'idle', 'busy', 'late'].entries())
    countValid(counts, 't', owner, 2 + now);
  countBad(counts, 't', ['new'], 9, new Map([['new', 4]]));
  expect(Object.fromEntries(counts.topics.get('t').owners)).toMatchObject({
    violator: { valid: 0, invalid: 1 },
    busy: { valid: 2 },
    new: { valid: 4, invalid: 1, lastViolation: 9 },
    _expired: { valid: 1, invalid: 0 },
    _other: { valid: 1, invalid: 0, lastViolation: 0 },
  });
  expect(ownersOf(counts, 't')).not.toContain('idle');
});

test('an owner with records in the same batch is not the idlest', () => {
  const counts = new RecordSeries(2);
  countValid(counts, 't', 'back', 1);
  countValid(counts, 't', 'idle', 2);
  countBad(counts, 't', ['new'], 3, new Map([['back', 1]]));
  expect(ownersOf(counts, 't')).toEqual(['back', '_expired', 'new']);
});

test('an owner is clean again an hour after its last violation', () => {
  const counts = new RecordSeries(2);
  for (const owner of ['a', 'b']) countValid(counts, 't', owner, 1);
  countBad(counts, 't', ['c', 'a', 'd'], 1000);
  expect(new Set(ownersOf(counts, 't'))).toEqual(new Set(['_expired', '_other', 'a', 'c']));
  countBad(counts, 't', ['d'], 3_600_999);
  expect(ownersOf(counts, 't')).not.toContain('d');
  countBad(counts, 't', ['d'], 3_601_000);
  expect(ownersOf(counts, 't')).toContain('d');
});

test("past 50,000 series, a violating owner takes a clean one's label in any topic", () => {
  const counts = new RecordSeries(Infinity);
  for (let index = 1; index <= 16_667; index++) countValid(counts, 'crowded', `o${index}`, index);
  countBad(counts, 't', ['new'], 20_000);
  expect(counts.topics.get('t').owners.get('new').checks.size).toBe(1);
  expect(ownersOf(counts, 'crowded').slice(0, 2)).toEqual(['o4', 'o5']);
});

test('skipped checks get 10,000 series, and the next count as _other', () => {
  const counts = new RecordSeries(1);
  const skipped = new Map(
    Array.from({ length: 10_002 }, (_, index) => [{ rule: 'r', check: `c${index + 1}` }, 1]),
  );
  counts.count({ topic: 't', validator, counts: { owners: new Map(), skipped }, bad: [] });
  expect([...counts.topics.get('t').skipped.values()].slice(-2)).toEqual([
    { rule: 'r', check: 'c10000', count: 1 },
    { rule: '_other', check: '_other', count: 2 },
  ]);
});

test('5,000 topics get a label, and the next counts as _other', () => {
  const counts = new RecordSeries(10);
  for (let index = 1; index <= 5001; index++) countValid(counts, `t${index}`, 'o');
  expect([...counts.topics.keys()].slice(-2)).toEqual(['t5000', '_other']);
});

test('owners get labels up to 50,000 series, at three each', () => {
  const counts = new RecordSeries(Infinity);
  for (let index = 1; index <= 16_668; index++) countValid(counts, 't', `o${index}`);
  expect(ownersOf(counts, 't').slice(-2)).toEqual(['o16667', '_other']);
});

test('a secondary owner takes two more series, and gives them back when it expires', () => {
  const counts = new RecordSeries(Infinity);
  for (const now of [1, 2]) {
    const batch = batchOf('t', [], []);
    for (let index = 0; index < 12_000; index++) {
      const ruleOwners = [
        { rule: 'a', owner: 'first' },
        { rule: 'b', owner: `o${now}-${index}` },
      ];
      batch.counts.add({ owner: 'first', ruleOwners, violations: [] });
    }
    counts.count(batch, now);
    // Each owner takes five series. In the second round, `_other` and `_expired` have theirs already.
    const labelled = ownersOf(counts, 't').filter((name) => name.startsWith('o'));
    expect(labelled).toHaveLength(now === 1 ? 10_000 : 9998);
    counts.expire(now + 1);
  }
  expect(Object.fromEntries(counts.topics.get('t').owners)).toMatchObject({
    _expired: { valid: 24_000, secondaryValid: 19_998 },
    _other: { valid: 0, secondaryValid: 4002 },
  });
});

test('letters for a topic that is down queue up to 32 MiB, and leave as much for another', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const silentKafka = { leaders: () => new Promise(() => {}) };
  const givenUp = [];
  const log = { write: (_, { first }) => givenUp.push(first.offset) };
  const writer = new DeadLetterWriter(silentKafka, new Metrics(1), log);
  const write = (destination, bytes, offset) =>
    void writer.write([{ destination, bytes, source: { offset } }]);

  write('down', 32 * MIB, 1);
  await vi.advanceTimersByTimeAsync(5001);
  write('down', 1, 2);
  write('down', 1, 3);
  write('other', 32 * MIB - 1, 4);
  write('other', 1, 5);
  write('other', 1, 6);
  expect(givenUp).toEqual([3, 6]);
});
