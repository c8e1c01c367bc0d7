import { setImmediate } from 'node:timers/promises';
import { RecordBatch } from '@kafka-gatekeeper/wire';
import { describe, expect, onTestFinished, test } from 'vitest';
import { askerOf } from '../src/produce/request-waits.ts';
import { yieldToOthers, openRecords, runOnFrame, waitFor } from '../src/relay/work.ts';
import { avro, gatewayWithRegistry, KNOWN, NEW, UNREGISTERED } from './fake-registry.ts';
import {
  batchOf,
  collectGarbage,
  connectAuthorised,
  heartbeat,
  produce,
  produceResponse,
  until,
} from './relayed.ts';

const MORE_THAN_THE_SLOTS = 12;
const many = (make) => Array.from({ length: MORE_THAN_THE_SLOTS }, (_, index) => make(index));
/** A batch this large needs both kinds of slot. */
const largeBatch = (value) => batchOf([value.padEnd(5 << 20)], { compression: 'gzip' });

describe('slots', () => {
  const run = (start) => runOnFrame(Buffer.alloc(0), false, start);

  /** A promise that is resolved at the latest when the test ends, so that no slot stays taken. */
  function gate() {
    const opened = Promise.withResolvers();
    onTestFinished(() => opened.resolve());
    return opened;
  }

  /** Starts more work than there are slots. Each piece keeps its slot until the gate opens. */
  async function fillSlots() {
    const { promise, resolve } = gate();
    const state = { running: 0 };
    const all = many(() =>
      run(function* () {
        yield () => (state.running++, promise);
      }),
    );
    await setImmediate();
    await until(() => state.running >= 8);
    return { state, open: () => (resolve(), Promise.all(all)) };
  }

  test('only eight pieces of work are paused with their batches at once', async () => {
    const { state, open } = await fillSlots();
    expect(state.running).toBe(8);
    await open();
    expect(state.running).toBe(MORE_THAN_THE_SLOTS);
  });

  test('work that waits for another server leaves both kinds of slot to others', async () => {
    const server = gate();
    const batch = new RecordBatch(largeBatch('x'));
    let waiting = 0;
    const slow = many((index) =>
      run(function* () {
        if (index === 0) yield* openRecords(batch, 32 << 20);
        yield yieldToOthers;
        return yield* waitFor(() => (waiting++, server.promise));
      }),
    );
    await until(() => waiting === MORE_THAN_THE_SLOTS);
    expect((await run(() => openRecords(batch, 32 << 20))).length).toBeGreaterThan(5 << 20);
    server.resolve('answer');
    expect(await Promise.all(slow)).toEqual(many(() => 'answer'));
  });

  test.each(['resolve', 'reject'])(
    'after a wait that ends in %s, work needs a slot again',
    async (end) => {
      const server = Promise.withResolvers();
      let resumed = false;
      const slow = run(function* () {
        try {
          yield* waitFor(() => server.promise);
        } catch {
          // Work may go on after a failure, and open a batch.
        }
        resumed = true;
      });
      const { state, open } = await fillSlots();
      server[end]();
      await setImmediate();
      expect([resumed, state.running]).toEqual([false, 8]);
      await Promise.all([open(), slow]);
      expect(resumed).toBe(true);
    },
  );
});

describe('fetching a schema', () => {
  const large = (id, n) => batchOf([avro(id, n, 5 << 20)], { compression: 'gzip' });

  test('holds up no other connection, and keeps the order of its own', async () => {
    const { registry, gateway } = gatewayWithRegistry();
    const answer = registry.hang();
    const waiting = many(() => connectAuthorised(gateway));
    const slowRequest = produce(1, [large(NEW, -1)]);
    for (const { client } of waiting) client.send(slowRequest, heartbeat(2));
    await until(() => registry.requests.length === MORE_THAN_THE_SLOTS);

    const other = connectAuthorised(gateway);
    other.client.send(produce(1, [large(KNOWN, 1)]));
    await until(() => other.requestIds().length === 1);
    expect(waiting.flatMap(({ requestIds }) => requestIds())).toEqual([]);

    answer();
    await until(() => waiting.every(({ requestIds }) => requestIds().length === 2));
    expect(waiting.map(({ requestIds }) => requestIds())).toEqual(many(() => [1, 2]));
    expect(waiting[0].broker.frames[0]).toEqual(slowRequest);
    waiting[0].broker.send(produceResponse(1, 0));
    expect(gateway.seen).toMatchObject({ counted: [{ valid: 0, bad: 1 }], holds: [] });
    expect(registry.requests).toHaveLength(MORE_THAN_THE_SLOTS);
  });

  test('keeps no decompressed batch, and none of the memory that other frames need', async () => {
    const { registry, gateway } = gatewayWithRegistry();
    const answer = registry.hang();
    const validator = gateway.rules().forTopic('t');
    const { prepare } = validator;
    const batches = [];
    function* watched(records) {
      for (const record of records) {
        batches.push(new WeakRef(record.bytes));
        yield record;
      }
    }
    validator.prepare = (records, asker) => prepare(watched(records), asker);
    const relay = connectAuthorised(gateway);
    const request = produce(1, [large(NEW, 1)]);
    relay.client.send(request.subarray(0, 100));
    relay.client.send(request.subarray(100));
    await until(() => gateway.memory.waiting.used === request.length);
    await collectGarbage();
    expect(batches.map((batch) => batch.deref()?.length)).toEqual([undefined]);
    expect(gateway.memory.used).toBe(0);
    answer();
    await until(() => relay.requestIds().length === 1);
    expect([relay.broker.written, gateway.memory.waiting.used]).toEqual([request, 0]);
  });

  test('does not forward the request of a client that has given up meanwhile', async () => {
    const { registry, gateway } = gatewayWithRegistry();
    const answer = registry.hang();
    const { client, broker, requestIds } = connectAuthorised(gateway);
    client.send(produce(1, [batchOf([avro(NEW, 1)])]));
    client.close();
    await until(() => client.ended);
    answer();
    await until(() => broker.finSent);
    expect(requestIds()).toEqual([]);
  });

  test('nor that of a client which may have timed out behind its unread requests', async () => {
    const { registry, gateway } = gatewayWithRegistry();
    const answer = registry.hang();
    const { client, requestIds } = connectAuthorised(gateway);
    const behind = produce(2, [batchOf([avro(KNOWN, 1, 100_000)])]);
    client.send(produce(1, [batchOf([avro(NEW, 1)])], { timeoutMs: 0 }), behind);
    answer();
    await until(() => client.finSent);
    expect(requestIds()).toEqual([]);
  });

  test('happens once for each batch, and an unknown id is a violation', async () => {
    const { registry, gateway } = gatewayWithRegistry({ deadLetter: { topic: 'letters' } });
    const { client, broker, requestIds } = connectAuthorised(gateway);
    const batches = [batchOf([avro(NEW, 1), avro(NEW, 2)]), batchOf([avro(UNREGISTERED, 1)])];
    client.send(produce(1, batches));
    await expect.poll(requestIds).toEqual([1]);
    broker.send(produceResponse(1, 0, 0));
    expect(registry.requests.map(({ ids }) => ids)).toEqual([[NEW], [UNREGISTERED]]);
    expect(gateway.seen).toMatchObject({
      counted: [{ valid: 2 }, { bad: 1 }],
      letters: [{ violations: [{ check: 'value', reason: 'schema' }] }],
    });
  });

  test('that fails under Observe leaves only the records of that schema uninspected', async () => {
    const { registry, gateway } = gatewayWithRegistry();
    registry.isUp = false;
    const { client, broker, requests } = connectAuthorised(gateway);
    const batch = batchOf([avro(NEW, 1), avro(KNOWN, -1), avro(NEW, -1), avro(KNOWN, 1)]);
    client.send(produce(1, [batch]));
    await expect.poll(requests).toEqual([{ acks: -1, batches: [batch] }]);
    broker.send(produceResponse(1, 0));
    expect(gateway.seen).toMatchObject({
      errors: ['schema_unavailable'],
      counted: [{ valid: 1, bad: 1, unchecked: 2 }],
      outcomes: [{ fate: 'stored' }],
      holds: [],
    });
    expect(registry.requests).toHaveLength(1);
  });

  test('is shared out by principal, and without one by connection', () => {
    const askers = [
      { address: '10.0.0.1:1', principal: 'ads' },
      { address: '10.0.0.2:2', principal: 'ads' },
      { address: '10.0.0.1:3' },
      { address: '10.0.0.1:4' },
    ].map(askerOf);
    expect(askers.map((asker) => askers.indexOf(asker))).toEqual([0, 0, 2, 3]);
  });
});
