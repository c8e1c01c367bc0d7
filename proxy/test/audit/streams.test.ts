import { addSummaries, summarise } from '@kafka-gatekeeper/audit';
import { Attribute, ErrorCode } from '@kafka-gatekeeper/wire';
import { describe, expect, test } from 'vitest';
import { batch, ORDERS_ID, recordsAt, Tapped } from './tapped.ts';

function totals(runs: { parts: number[][] }[]) {
  const parts = runs.flatMap((run) => run.parts);
  return {
    offsets: parts.reduce((sum, part) => sum + part[0]!, 0),
    count: parts.reduce((sum, part) => sum + part[1]!, 0),
    summary: parts.reduce((sum, part) => addSummaries(sum, part[2]!), 0),
  };
}

describe('a stream', () => {
  test('is reported when it begins, and again only when it changes', () => {
    const tap = new Tapped();
    const client = tap.connect();
    const answer = client.ask({ 0: 5 });
    expect(tap.flush().streams).toMatchObject([
      { topic_id: ORDERS_ID, begin: 5, asked: 5, end: 5, state: 'fetching' },
    ]);
    expect(tap.flush().traffic).toEqual([]);
    answer({ 0: batch(0, 10) });
    const [stream] = tap.flush().streams;
    expect(stream).toMatchObject({ begin: 5, asked: 5, end: 10, state: 'fetching' });
    expect(stream.midstream).toBeUndefined();
    expect(totals(stream.runs)).toEqual({
      offsets: 5,
      count: 5,
      summary: summarise(recordsAt(5, 10), 5),
    });
    expect(tap.flush().streams).toMatchObject([{ end: 10, state: 'resting' }]);
    client.connection.close();
    expect(tap.flush().streams).toMatchObject([{ end: 10, state: 'closed', closed_tick: 2 }]);
    expect(tap.core.entries.used).toBe(0);
  });

  test('does not take in a long poll that is answered after the client has closed', () => {
    const tap = new Tapped();
    const client = tap.connect();
    client.read(0, 137);
    const answer = client.ask({ 0: 137 });
    client.connection.close();
    answer({ 0: batch(137, 411) });
    expect(tap.flush().streams).toMatchObject([{ asked: 137, end: 137, state: 'closed' }]);
  });

  test('has no tick for a close that the client did not begin', () => {
    const tap = new Tapped();
    const client = tap.connect();
    client.read(0, 10);
    client.connection.close({ byClient: false });
    client.connection.close();
    const [stream] = tap.flush().streams;
    expect([stream.state, stream.closed_tick]).toEqual(['closed', undefined]);
  });

  test('does not move before the answer is written', () => {
    const tap = new Tapped();
    const { exchange } = tap.connect().ask({ 0: 0 });
    const partitions = [{ partitionIndex: 0, errorCode: 0, records: batch(0, 10) }];
    exchange!.answered({ responses: [{ topic: 'orders', partitions }] });
    expect(tap.flush().streams).toMatchObject([{ end: 0 }]);
    exchange!.written();
    expect(tap.flush().streams).toMatchObject([{ end: 10 }]);
  });

  test('carries on inside what was sent, and ends at a fetch above or below', () => {
    const tap = new Tapped();
    const client = tap.connect();
    client.read(0, 10);
    client.read(4, 12);
    client.read(20, 30);
    client.read(2, 6);
    const { streams } = tap.flush();
    expect(streams).toMatchObject([
      { begin: 0, asked: 4, end: 12, state: 'resting', first_tick: 1, last_tick: 2 },
      { begin: 20, asked: 20, end: 30, state: 'resting' },
      { begin: 2, asked: 2, end: 6, state: 'fetching' },
    ]);
    // The application may have been handed either copy of the records that were sent twice.
    expect(streams[0].runs.map((run) => totals([run]).summary)).toEqual([
      summarise(recordsAt(0, 10), 0),
      summarise(recordsAt(4, 12), 4),
    ]);
  });

  test('says when its last fetch was out of range, refused or redirected', () => {
    const tap = new Tapped();
    const client = tap.connect();
    client.ask({ 0: 3, 1: 3, 2: 3 })({
      0: { errorCode: ErrorCode.OFFSET_OUT_OF_RANGE },
      1: { errorCode: ErrorCode.NOT_LEADER_OR_FOLLOWER },
      2: { preferredReadReplica: 2 },
    });
    client.ask({ 0: 50 })();
    expect(tap.flush().streams.map((it) => [it.partition, it.state, it.out_of_range])).toEqual([
      [0, 'resting', true],
      [0, 'fetching', undefined],
      [1, 'resting', undefined],
      [2, 'resting', undefined],
    ]);
    client.ask({ 0: 50, 1: 3 })();
    expect(tap.flush().streams).toMatchObject([{ partition: 1, state: 'fetching' }]);
  });

  test('stays out of range when its session goes on at another offset', () => {
    const tap = new Tapped();
    const client = tap.connect();
    client.ask({ 0: 3 }, { sessionEpoch: 0 })({ 0: { errorCode: ErrorCode.OFFSET_OUT_OF_RANGE } });
    client.ask({ 0: 50 }, { sessionEpoch: 1 })();
    expect(tap.flush().streams).toMatchObject([{ begin: 3, out_of_range: true }, { begin: 50 }]);
  });

  test('gives each of two pipelined fetches its own answer', () => {
    const tap = new Tapped();
    const client = tap.connect();
    const [first, second] = [client.ask({ 0: 0 }), client.ask({ 0: 100 })];
    first({ 0: batch(0, 10) });
    second({ 0: batch(100, 110) });
    expect(tap.flush().streams).toMatchObject([
      { begin: 0, end: 10 },
      { begin: 100, end: 110 },
    ]);
  });

  test("is not kept for a follower's fetch", () => {
    const topics = [{ topic: 'orders', partitions: [{ partition: 0, fetchOffset: 0n }] }];
    const request = {
      replicaId: 2,
      sessionId: 0,
      sessionEpoch: -1,
      topics,
      forgottenTopicsData: [],
    };
    expect(new Tapped().connect().connection.fetch('broker', request)).toBeUndefined();
  });
});

describe('what a response holds', () => {
  function served(from: number, batches: Buffer[], withheld: number[] = []) {
    const tap = new Tapped({ grid: 100 });
    tap.connect().ask({ 0: from })({ 0: Buffer.concat(batches) }, withheld);
    return tap.flush().streams[0];
  }

  test('holes and markers count no record, and a cut-off batch counts nothing', () => {
    const marker = batch(20, 21, { attributes: Attribute.control | Attribute.transactional });
    const stream = served(0, [
      batch(10, 20, { compression: 'zstd' }),
      marker,
      batch(21, 30).subarray(0, 70),
    ]);
    expect(stream.end).toBe(21);
    expect(totals(stream.runs)).toEqual({
      offsets: 21,
      count: 10,
      summary: summarise(recordsAt(10, 20), 10),
    });
  });

  test('an unreadable batch and an old message are sent, but not hashed', () => {
    const unreadable = batch(10, 20, { compression: 'gzip' }).fill(7, 70);
    const oldMessage = Buffer.alloc(34);
    oldMessage.writeBigInt64BE(39n);
    oldMessage.writeInt32BE(22, 8);
    oldMessage.writeInt8(1, 16);
    const stream = served(0, [batch(0, 10), unreadable, batch(20, 30), oldMessage]);
    expect(stream.end).toBe(40);
    expect(stream.runs.map((run) => [run.begin, totals([run]).offsets])).toEqual([
      [0, 10],
      [20, 10],
    ]);
  });

  test('runs end at the grid', () => {
    expect(served(50, [batch(0, 250)]).runs.map((run) => run.begin)).toEqual([50, 100, 200]);
  });

  test('withheld records are listed from the offset that was asked for', () => {
    expect(served(2, [batch(0, 10)], [1, 3, 4, 9]).withheld).toEqual([
      [3, 5],
      [9, 10],
    ]);
  });

  test('leader epochs are listed with their ends', () => {
    const batches = [1, 1, 4, 6].map((leaderEpoch, at) =>
      batch(at * 10, at * 10 + 10, { leaderEpoch }),
    );
    expect(served(0, batches)).toMatchObject({
      leader_epoch: 6,
      earlier_epochs: [
        [1, 20],
        [4, 30],
      ],
    });
  });

  test('records that replace truncated ones begin a new stream', () => {
    const tap = new Tapped();
    const client = tap.connect();
    client.read(0, 10);
    client.ask({ 0: 6 })({ 0: batch(6, 8, { leaderEpoch: 1 }) });
    expect(tap.flush().streams).toMatchObject([
      { begin: 0, asked: 6, end: 10, leader_epoch: 0 },
      { begin: 6, asked: 6, end: 8, leader_epoch: 1, runs: [{ begin: 6 }] },
    ]);
  });
});

describe('a fetch session', () => {
  test('serves the partitions that a request leaves out, until they are forgotten', () => {
    const tap = new Tapped();
    const client = tap.connect();
    client.ask({ 0: 3, 1: 0 }, { sessionId: 0, sessionEpoch: 0 })();
    tap.flush();
    client.ask({}, { sessionEpoch: 1 })({ 0: batch(0, 10) });
    client.ask({ 0: 10 }, { sessionEpoch: 2, forget: [1] });
    expect(tap.flush().streams).toMatchObject([{ partition: 0, begin: 3, asked: 10, end: 10 }]);
    expect(tap.flush().streams).toMatchObject([{ partition: 1, state: 'resting' }]);
  });

  test('that was begun on another connection proves nothing until an offset is seen', () => {
    const tap = new Tapped();
    const client = tap.connect();
    client.ask({}, { sessionEpoch: 40 })({ 0: batch(0, 10) });
    client.ask({ 0: 10 }, { sessionEpoch: 41 })({ 0: batch(10, 20) });
    expect(tap.flush().streams).toMatchObject([
      { begin: 10, asked: 10, end: 20, midstream: true, runs: [{ begin: 10 }] },
    ]);
  });

  test('that was used elsewhere in between is not trusted to have kept its offsets', () => {
    const tap = new Tapped();
    const client = tap.connect();
    client.ask({ 0: 0 }, { sessionEpoch: 0 })();
    client.ask({}, { sessionEpoch: 5 })({ 0: batch(90, 100) });
    expect(tap.flush().streams).toMatchObject([
      { begin: 0, end: 0 },
      { begin: 100, midstream: true },
    ]);
  });

  test('with no audited topic needs no answer, until a policy is added', () => {
    const tap = new Tapped({ topics: ['payments'] });
    const client = tap.connect();
    expect(client.ask({ 0: 0 }, { sessionEpoch: 0 }).exchange).toBeUndefined();
    expect(client.ask({}, { sessionEpoch: 1 }).exchange).toBeUndefined();
    tap.core.watch([{ topics: ['payments', 'orders'], grid: 1000, intervalMs: 1000 }]);
    client.ask({ 1: 7 }, { sessionEpoch: 2 })({ 0: batch(0, 10) });
    tap.connect('new').read(0, 10);
    expect(
      tap
        .flush()
        .streams.map((it) => [it.id, it.begin, it.midstream])
        .sort((a, b) => a[0].localeCompare(b[0]) || b[1] - a[1]),
    ).toEqual([
      ['app', 10, true],
      ['app', 7, true],
      ['new', 0, undefined],
    ]);
  });
});

describe('a topic', () => {
  test('that is fetched by id is reported once its name is known', () => {
    const tap = new Tapped();
    const client = tap.connect();
    client.topic = { topic: '', topicId: 'late-id' };
    client.read(0, 10);
    tap.ids.set('orders-late', 'late-id');
    expect(tap.flush().streams).toMatchObject([
      { topic: 'orders-late', topic_id: 'late-id', end: 10 },
    ]);
  });

  test('that the cluster does not name clouds its reader once, and nobody else', () => {
    const tap = new Tapped();
    const client = tap.connect();
    client.topic = { topic: '', topicId: 'secret-id' };
    client.read(0, 10);
    expect(tap.flush()).toMatchObject({ traffic: [], dropped: ['app'] });
    client.read(10, 20);
    expect(tap.flush()).toMatchObject({ traffic: [], dropped: [] });
    tap.ids.set('orders-secret', 'secret-id');
    client.read(20, 30);
    expect(tap.flush().streams).toMatchObject([{ begin: 20, midstream: true }]);
  });

  test('that is made again within an interval is lost under both ids', () => {
    const tap = new Tapped();
    const client = tap.connect();
    client.read(0, 10);
    client.commit('billing', 'm', { 0: 10 });
    tap.ids.set('orders', 'second-id');
    expect(tap.flush().traffic[0]!.partitions).toEqual([
      { topic: 'orders', topic_id: 'second-id', partition: 0, lost: true },
      { topic: 'orders', topic_id: ORDERS_ID, partition: 0, lost: true },
    ]);
    client.read(10, 20);
    expect(tap.flush().streams).toMatchObject([
      { topic_id: 'second-id', begin: 10, midstream: true },
    ]);
  });

  test('that is made again keeps the stream that it had, without its hashes', () => {
    const tap = new Tapped();
    const client = tap.connect();
    client.read(0, 10);
    tap.flush();
    client.read(10, 20);
    client.produce(20, 30, { partition: 1 });
    tap.ids.set('orders', 'second-id');
    const { traffic, streams } = tap.flush();
    expect(traffic[0]!.partitions.map((it) => [it.topic_id, it.partition, it.lost])).toEqual([
      ['second-id', 0, true],
      [ORDERS_ID, 0, undefined],
    ]);
    expect(streams.map((it) => [it.topic_id, it.end, it.runs])).toEqual([
      [ORDERS_ID, 20, undefined],
    ]);
  });

  test('that is made again between intervals does not inherit a stream', () => {
    const tap = new Tapped();
    const [rewinds, carriesOn] = [tap.connect('rewinds'), tap.connect('carries on')];
    rewinds.read(5, 10);
    carriesOn.ask({ 1: 0 })({ 1: batch(0, 10) });
    tap.flush();
    tap.ids.set('orders', 'second-id');
    rewinds.read(0, 3);
    carriesOn.ask({ 1: 10 })({ 1: batch(10, 20) });
    expect(tap.flush().traffic[0]!.partitions).toMatchObject([
      { topic_id: ORDERS_ID, partition: 0, streams: [{ begin: 5, state: 'resting' }] },
      { topic_id: 'second-id', partition: 0, streams: [{ begin: 0, end: 3 }] },
      { topic_id: 'second-id', partition: 1, lost: true },
    ]);
  });

  test('that is no longer audited is forgotten', () => {
    const tap = new Tapped();
    tap.connect().read(0, 10);
    tap.core.watch([]);
    expect(tap.flush().traffic).toEqual([]);
    expect(tap.core.entries.used).toBe(0);
  });
});

test('produced batches join into runs, and one that reaches the grid asks for a flush', () => {
  const tap = new Tapped({ grid: 100 });
  const client = tap.connect();
  client.produce(0, 10);
  client.produce(10, 30);
  client.produce(40, 50, { conditional: true, leaderOnly: true });
  expect(tap.flushedEarly).toBe(false);
  client.produce(90, 100);
  expect(tap.flushedEarly).toBe(true);
  const { produced } = tap.flush();
  expect(produced).toMatchObject([
    { begin: 0 },
    { begin: 90 },
    { begin: 40, conditional: true, leader_only: true },
  ]);
  expect(totals([produced[0]]).summary).toBe(summarise(recordsAt(0, 30), 0));
});
