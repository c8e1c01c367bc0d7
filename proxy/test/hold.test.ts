/** What becomes of a request whose schema an enforcing rule needs, while the registry is down. */
import { ErrorCode } from '@kafka-gatekeeper/wire';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { FrameMemory } from '../src/relay/frame-memory.ts';
import { avro, gatewayWithRegistry, KNOWN, NEW } from './fake-registry.ts';
import {
  batchOf,
  collectGarbage,
  connect,
  connectAuthorised,
  heartbeat,
  heartbeatResponse,
  LIMITS,
  produce,
  produceResponse,
  until,
} from './relayed.ts';

const REJECT = { action: 'Reject' };
const NO_RECORDS = Buffer.alloc(0);
const known = (n = 1) => batchOf([avro(KNOWN, n)]);
const unknown = (padding = 0) => batchOf([avro(NEW, 1, padding)]);

function outage(spec = REJECT) {
  const { registry, gateway, reload } = gatewayWithRegistry(spec);
  registry.isUp = false;
  const { seen, limits } = gateway;
  return {
    registry,
    gateway,
    reload,
    seen,
    open: (start = connectAuthorised) => {
      const relay = start(gateway);
      onTestFinished(() => relay.session.destroy());
      return relay;
    },
    /** Resolves when the held requests have asked the registry this many times more. */
    asked: (times) => {
      const wanted = registry.requests.length + times;
      return until(() => registry.requests.length >= wanted);
    },
    timeOut: (limit = 'holdTimeoutMs') => (limits[limit] = 0),
  };
}

/** One connection that has sent these requests, and is held. */
async function held(requests, spec = REJECT) {
  const scene = outage(spec);
  const relay = scene.open();
  relay.client.send(...requests);
  await until(() => scene.seen.held === 1);
  await scene.asked(1);
  return { ...scene, ...relay };
}

/** As a large request does, it arrives in several reads. */
function sendInParts({ client }, frame) {
  for (let at = 0; at < frame.length; at += 20_000) client.send(frame.subarray(at, at + 20_000));
}

describe('a hold that ends well', () => {
  test.each(['Mark', 'Quarantine', 'Reject'])(
    'under %s, the request and those behind it go on in order once the schema comes',
    async (action) => {
      const request = produce(2, [unknown()]);
      const it = await held([produce(1, [known()]), request, produce(3, [known()])], { action });
      it.client.send(heartbeat(4));
      it.broker.send(produceResponse(1, 0));
      expect([it.requestIds(), it.responseIds()]).toEqual([[1], [1]]);

      it.registry.isUp = true;
      await until(() => it.requestIds().length === 4);
      expect(it.requestIds()).toEqual([1, 2, 3, 4]);
      expect(it.broker.frames[1]).toEqual(request);
      it.broker.send(produceResponse(2, 0));
      expect(it.seen).toMatchObject({ held: 0, holds: ['resumed'], errors: [] });
      expect(it.seen.counted).toMatchObject([{ valid: 1 }, { valid: 1 }]);
      expect([it.client.finSent, it.gateway.memory.waiting.used]).toEqual([false, 0]);
    },
  );

  test('a busy producer goes on with no retry, if it cannot have timed out', async () => {
    const it = await held([produce(1, [unknown()])]);
    sendInParts(it, produce(2, [unknown(100_000)]));
    expect(it.client.paused).toBe(true);
    it.registry.isUp = true;
    await expect.poll(it.requestIds).toEqual([1, 2]);
    expect([it.client.finSent, it.seen.holds]).toEqual([false, ['resumed']]);
  });

  test('a record that turns out bad is refused', async () => {
    const { registry, requests } = await held([produce(1, [batchOf([avro(NEW, -1)])])]);
    registry.isUp = true;
    await expect.poll(requests).toEqual([{ acks: -1, batches: [NO_RECORDS] }]);
  });

  test('a known schema is held until the registry says whether it is of the subject', async () => {
    const spec = { ...REJECT, schema: { subject: 't-value' } };
    const { registry, requestIds } = await held([produce(1, [known()])], spec);
    expect(requestIds()).toEqual([]);
    registry.isUp = true;
    await expect.poll(requestIds).toEqual([1]);
  });

  test('a reload to Observe lets the request go on, as uninspected', async () => {
    const { reload, requestIds, broker, seen } = await held([produce(1, [unknown()])]);
    reload({ action: 'Observe' });
    await expect.poll(requestIds).toEqual([1]);
    broker.send(produceResponse(1, 0));
    expect(seen).toMatchObject({ errors: ['schema_unavailable'], counted: [{ valid: 0 }] });
  });

  test('the request is not checked again, nor cut by a time-out, while nothing changes', async () => {
    const { gateway, asked, session, seen, client } = await held([produce(1, [unknown()])]);
    client.send(heartbeat(2).subarray(0, 6));
    const checks = vi.spyOn(gateway.rules(), 'forTopic');
    await asked(2);
    session.checkTimeouts(Date.now());
    session.checkTimeouts(Date.now() + LIMITS.idleTimeoutMs + 1);
    expect([checks.mock.calls, seen.errors, seen.held]).toEqual([[], [], 1]);
  });

  test('a batch that another of its records gets refused is not held', async () => {
    const { open, seen } = outage();
    const { client, broker, requests, answers } = open();
    client.send(produce(1, [batchOf([avro(NEW, 1), avro(KNOWN, -1)])]));
    await expect.poll(requests).toEqual([{ acks: -1, batches: [NO_RECORDS] }]);
    broker.send(produceResponse(1, ErrorCode.INVALID_RECORD));
    expect(answers()).toMatchObject([[{ recordErrors: [{ batchIndex: 1 }] }]]);
    expect(seen).toMatchObject({ holds: [], counted: [{ valid: 0, bad: 1 }] });
  });
});

describe('a hold that ends in a close', () => {
  test('earlier requests are answered first, and no later one is forwarded', async () => {
    const it = await held([heartbeat(1), produce(2, [unknown()]), produce(3, [known()])]);
    it.timeOut();
    await until(() => it.seen.held === 0);
    it.registry.isUp = true;
    it.client.send(produce(4, [known()]));
    expect(it.client.finSent).toBe(false);
    it.broker.send(heartbeatResponse(1));
    await until(() => it.client.finSent);
    expect([it.requestIds(), it.responseIds()]).toEqual([[1], [1]]);
    expect(it.seen).toMatchObject({ holds: ['closed'], counted: [], outcomes: [], lost: 0 });
    expect(it.seen.logs).toEqual([
      'holding a connection until a schema is known: the registry is down',
      'closing a held connection: the registry is down',
    ]);
  });

  test('it ends on time even if the registry takes a request and never answers', async () => {
    const { registry, asked, timeOut, client } = await held([produce(1, [unknown()])]);
    registry.hang();
    await asked(1);
    timeOut();
    await until(() => client.finSent);
  });

  test('the requests of a client that has given up are never forwarded', async () => {
    const it = await held([produce(1, [unknown()])]);
    it.client.send(produce(2, [known()]));
    it.client.close();
    it.registry.isUp = true;
    await until(() => it.broker.finSent);
    expect([it.requestIds(), it.seen.holds]).toEqual([[], ['abandoned']]);
  });

  test('nor are they if it may have timed out, behind more than the proxy reads ahead', async () => {
    const it = await held([produce(1, [unknown()], { timeoutMs: 1 })]);
    sendInParts(it, produce(2, [unknown(100_000)]));
    it.client.close();
    expect([it.client.paused, it.client.ended]).toEqual([true, false]);
    it.registry.isUp = true;
    await until(() => it.broker.finSent);
    expect([it.requestIds(), it.seen.holds]).toEqual([[], ['closed']]);
  });

  test('a drain does not wait for the schema', async () => {
    const { session, client, requestIds } = await held([produce(1, [unknown()])]);
    session.drain(60_000);
    await until(() => client.finSent);
    expect(requestIds()).toEqual([]);
  });
});

describe('a client that the broker has not yet authorised', () => {
  const { INVALID_RECORD, TOPIC_AUTHORIZATION_FAILED, UNKNOWN_TOPIC_OR_PARTITION } = ErrorCode;
  const question = { acks: 1, batches: [NO_RECORDS] };

  async function asking(spec, options = {}) {
    const scene = outage(spec);
    const relay = scene.open(connect);
    relay.client.send(produce(1, [unknown()], options));
    await expect.poll(relay.requests).toEqual([question]);
    return { ...scene, ...relay };
  }

  function expectNoTrace({ registry, seen, gateway }) {
    expect([registry.requests, gateway.memory.waiting.used]).toEqual([[], 0]);
    expect(seen).toMatchObject({ held: 0, holds: [], lost: 0, counted: [] });
  }

  test('is asked about in its turn, once, and sees nothing of that', async () => {
    const { open, registry } = outage();
    registry.isUp = true;
    const { client, broker, requestIds, responseIds } = open(connect);
    const requests = [produce(2, [unknown()]), produce(3, [batchOf([avro(NEW + 10, 1)])])];
    client.send(heartbeat(1), ...requests);
    await expect.poll(requestIds).toEqual([1, 2]);
    expect(registry.requests).toEqual([]);
    broker.send(heartbeatResponse(1), produceResponse(2, INVALID_RECORD));
    await expect.poll(() => broker.frames.slice(2)).toEqual(requests);
    expect(responseIds()).toEqual([1]);
  });

  test.each([
    ['Reject', TOPIC_AUTHORIZATION_FAILED, TOPIC_AUTHORIZATION_FAILED],
    ['Observe', TOPIC_AUTHORIZATION_FAILED, TOPIC_AUTHORIZATION_FAILED],
    // The topic is created between the two requests.
    ['Reject', UNKNOWN_TOPIC_OR_PARTITION, INVALID_RECORD],
    ['Observe', UNKNOWN_TOPIC_OR_PARTITION, ErrorCode.NONE],
  ])('under %s gets the error %i, though the broker then says %i', async (action, first, then) => {
    const it = await asking({ action });
    it.broker.send(produceResponse(1, first));
    await expect.poll(it.requests).toEqual([question, { acks: -1, batches: [NO_RECORDS] }]);
    it.broker.send(produceResponse(1, then));
    expect(it.answers()).toMatchObject([[{ errorCode: first, baseOffset: -1n }]]);
    expectNoTrace(it);
  });

  test('with acks=0 is closed, as a broker would close it', async () => {
    const it = await asking(REJECT, { acks: 0 });
    it.broker.send(produceResponse(1, TOPIC_AUTHORIZATION_FAILED));
    await expect.poll(it.requests).toEqual([question, question]);
    it.broker.send(produceResponse(1, TOPIC_AUTHORIZATION_FAILED));
    expect([it.client.finSent, it.responseIds()]).toEqual([true, []]);
    expectNoTrace(it);
  });

  test('with no login leaves nothing behind when the broker hangs up', async () => {
    const it = await asking(REJECT, { acks: 0 });
    it.broker.hangUp();
    await until(() => it.client.finSent);
    expectNoTrace(it);
  });

  test('adds nothing to the lost records in a drain', () => {
    const it = outage();
    const { session, client } = it.open(connect);
    session.drain();
    client.send(heartbeat(1), produce(2, [known()], { acks: 0 }));
    expectNoTrace(it);
  });
});

describe('memory', () => {
  test('held requests leave the budget to others, and those past their own are let go', async () => {
    const { gateway, open, seen, registry, asked } = outage();
    gateway.memory = new FrameMemory(1 << 20);
    const request = produce(1, [unknown(100_000)]);
    const relays = Array.from({ length: 12 }, () => open());
    for (const relay of relays) sendInParts(relay, request);
    await until(() => seen.held === 12 && gateway.memory.used === 0);
    expect(gateway.memory.waiting.used).toBe(2 * request.length);

    const other = open();
    sendInParts(other, produce(1, [batchOf([avro(KNOWN, 1, 100_000)])]));
    await expect.poll(other.requestIds).toEqual([1]);
    await asked(12);
    expect(relays.filter(({ client }) => client.finSent)).toEqual([]);

    registry.isUp = true;
    await until(() => seen.held === 0);
    const forwarded = relays.filter(({ broker }) => broker.written.equals(request));
    const closed = relays.filter(({ client, broker }) => client.finSent && !broker.written.length);
    expect([forwarded.length, closed.length, gateway.memory.waiting.used]).toEqual([2, 10, 0]);
  });

  test('a request that was let go is really freed', async () => {
    const { gateway, open, seen, asked } = outage();
    gateway.memory = new FrameMemory(1 << 20);
    const validator = gateway.rules().forTopic('t');
    const { prepare } = validator;
    const frames = [];
    validator.prepare = (records, asker) => {
      const [record] = records;
      frames.push(new WeakRef(record.bytes.buffer));
      return prepare([record], asker);
    };
    sendInParts(open(), produce(1, [unknown(3 << 20)]));
    await until(() => seen.held === 1);
    await asked(2);
    await collectGarbage();
    expect(frames.map((frame) => frame.deref()?.byteLength)).toEqual([undefined]);
  });
});

describe('with acks=0', () => {
  const send = (id, ...batches) => produce(id, batches, { acks: 0 });

  test('the hold outlasts the usual time-out and the client, and loses nothing', async () => {
    const it = await held([send(1, unknown()), send(2, known())]);
    it.timeOut();
    it.client.hangUp();
    await it.asked(2);
    it.registry.isUp = true;
    await until(() => it.requestIds().length === 2);
    expect(it.requests().map(({ batches }) => batches)).toEqual([[unknown()], [known()]]);
    expect(it.seen).toMatchObject({ lost: 0, holds: ['resumed'] });
  });

  test('a bad record in the batch does not let the unchecked ones through', async () => {
    const it = await held([send(1, batchOf([avro(KNOWN, -1), avro(NEW, 1)]))]);
    expect(it.requestIds()).toEqual([]);
  });

  test.each([
    ['its own time-out', (it) => it.timeOut('acks0HoldTimeoutMs')],
    ['a drain', (it) => it.session.drain(1)],
  ])('after %s only the unchecked batches are lost, and they are counted', async (_, end) => {
    const two = batchOf([avro(NEW, 1), avro(NEW, 2)]);
    const it = await held([send(1, two, known(1)), send(2, known(2)), send(3, unknown())]);
    end(it);
    await until(() => it.requestIds().length === 3);
    expect(it.requests().map(({ batches }) => batches)).toEqual([
      [NO_RECORDS, known(1)],
      [known(2)],
      [NO_RECORDS],
    ]);
    const refused = ErrorCode.INVALID_RECORD;
    it.broker.send(produceResponse(1, refused, 0), produceResponse(2, 0));
    it.broker.send(produceResponse(3, refused));
    await until(() => it.client.finSent);
    expect([it.seen.lost, it.responseIds()]).toEqual([3, []]);
    expect(it.seen.logs).toContain(
      'dropped records that were sent with acks=0: the registry is down',
    );
  });

  test.each(['none', 'gzip'])(
    'a batch (%s) loses only its unchecked records',
    async (compression) => {
      const records = [avro(KNOWN, 1), avro(NEW, 1), avro(KNOWN, -1), avro(NEW, 2), avro(KNOWN, 2)];
      const it = await held([send(1, batchOf(records, { compression }))]);
      it.timeOut('acks0HoldTimeoutMs');
      const kept = batchOf([avro(KNOWN, 1), avro(KNOWN, 2)], { compression });
      await expect.poll(it.requests).toEqual([{ acks: 0, batches: [kept] }]);
      expect(it.seen.lost).toBe(2);
      expect(it.seen.counted[0]).toMatchObject({ valid: 2 });
    },
  );

  test('the held request is counted as lost if the broker closes', async () => {
    const { broker, seen } = await held([send(1, unknown(), known())]);
    broker.hangUp();
    await until(() => seen.held === 0);
    expect(seen.lost).toBe(2);
  });

  test('so is a request behind a dropped one, which it must not overtake', async () => {
    const it = await held([produce(1, [unknown()]), send(2, known())]);
    it.timeOut();
    await until(() => it.client.finSent);
    expect([it.requestIds(), it.seen.lost]).toEqual([[], 1]);
  });
});
