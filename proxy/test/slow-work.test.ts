import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { ErrorCode, RecordBatch } from '@kafka-gatekeeper/wire';
import { describe, expect, onTestFinished, test } from 'vitest';
import { columnsFormat, Registry } from '../../packages/rules/test/columns-format.ts';
import { yieldToOthers, openRecords, runOnFrame, waitFor } from '../src/relay/work.ts';
import {
  batchOf,
  connect,
  fakeGateway,
  heartbeat,
  produce,
  produceResponse,
  rulesWith,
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

describe("a decoder's slow step", () => {
  const SCHEMA = { team: 'string', n: 'int', padding: 'string' };

  /** Schema 1 is at hand, and schema 2 must be fetched. */
  function slowGateway(spec = {}, wrap = (createDecoder) => createDecoder) {
    const registry = new Registry({ 2: SCHEMA });
    registry.fetched.set('1', Object.entries(SCHEMA));
    const createDecoder = wrap(columnsFormat(registry));
    return { registry, gateway: fakeGateway(rulesWith(spec, { createDecoder })) };
  }

  test('holds up no other connection, and keeps the order of its own', async () => {
    const { registry, gateway } = slowGateway();
    const waiting = many(() => connect(gateway));
    const slowRequest = produce(1, [largeBatch('2|ads|-1|')]);
    for (const { client } of waiting) client.send(slowRequest, heartbeat(2));
    await until(() => registry.requests.length === MORE_THAN_THE_SLOTS);

    const other = connect(gateway);
    other.client.send(produce(1, [largeBatch('1|ads|1|')]));
    await expect.poll(other.requestIds).toEqual([1]);
    expect(waiting.flatMap(({ requestIds }) => requestIds())).toEqual([]);

    registry.answer();
    for (const { requestIds } of waiting) await expect.poll(requestIds).toEqual([1, 2]);
    expect(waiting[0].broker.frames[0]).toEqual(slowRequest);
    waiting[0].broker.send(produceResponse(1, 0));
    expect(gateway.seen.counted).toMatchObject([{ valid: 0, bad: 1 }]);
    expect(registry.requests).toHaveLength(MORE_THAN_THE_SLOTS);
  });

  test('keeps no decompressed batch in memory', async () => {
    const batches = [];
    const { registry, gateway } = slowGateway({}, (createDecoder) => (tree) => {
      const decoder = createDecoder(tree);
      function* watched(records) {
        for (const record of records) {
          batches.push(new WeakRef(record.bytes));
          yield record;
        }
      }
      return { ...decoder, prepare: (records, topic) => decoder.prepare(watched(records), topic) };
    });
    const relay = connect(gateway);
    relay.client.send(produce(1, [largeBatch('2|ads|1|')]));
    await until(() => registry.requests.length === 1);
    await setImmediate();
    setFlagsFromString('--expose-gc');
    runInNewContext('gc')();
    expect(batches.map((batch) => batch.deref()?.length)).toEqual([undefined]);
    registry.answer();
    await expect.poll(relay.requestIds).toEqual([1]);
  });

  test('runs once for a batch, even if the decoder would ask again', async () => {
    const { registry, gateway } = slowGateway();
    const { client, broker, requestIds } = connect(gateway);
    registry.answer();
    client.send(produce(1, [batchOf(['2|ads|1|', '2|ads|2|']), batchOf(['3|no such schema'])]));
    await expect.poll(requestIds).toEqual([1]);
    broker.send(produceResponse(1, 0, 0));
    expect(registry.requests.map(({ ids }) => ids)).toEqual([['2'], ['3']]);
    expect(gateway.seen.counted).toMatchObject([{ valid: 2 }, { bad: 1 }]);
  });

  test.each([
    ['Observe', ErrorCode.NONE, batchOf(['2|ads|1|']), null],
    ['Reject', ErrorCode.INVALID_RECORD, Buffer.alloc(0), expect.stringContaining('is down')],
  ])('that fails under %s leaves the batch uninspected', async (action, code, sent, message) => {
    const { registry, gateway } = slowGateway({ action });
    const { client, broker, requests, answers } = connect(gateway);
    client.send(produce(1, [batchOf(['2|ads|1|'])]));
    await until(() => registry.requests.length === 1);
    registry.fail(new Error('the registry is down'));
    await expect.poll(requests).toEqual([{ acks: -1, batches: [sent] }]);
    broker.send(produceResponse(1, code));
    expect(answers()).toMatchObject([[{ errorCode: code, errorMessage: message }]]);
    expect(gateway.seen).toMatchObject({ errors: ['undecodable'], counted: [{ bad: 0 }] });
    const storedBatches = gateway.seen.outcomes.filter(({ fate }) => fate === 'stored');
    expect(storedBatches).toHaveLength(action === 'Observe' ? 1 : 0);
  });

  test('that fails is not repeated, even if the rules make a new validator each time', async () => {
    const { registry, gateway } = slowGateway();
    const rules = gateway.rules();
    const uncached = { ...rules, forTopic: (topic) => ({ ...rules.forTopic(topic) }) };
    const { client, requestIds } = connect({ ...gateway, rules: () => uncached });
    client.send(produce(1, [batchOf(['2|ads|1|'])]));
    await until(() => registry.requests.length === 1);
    registry.fail(new Error('the registry is down'));
    await expect.poll(requestIds).toEqual([1]);
    expect(registry.requests).toHaveLength(1);
  });
});
