import { ErrorCode } from '@kafka-gatekeeper/wire';
import { describe, expect, test } from 'vitest';
import {
  batchOf,
  connect,
  fakeGateway,
  heartbeat,
  heartbeatResponse,
  LIMITS,
  produce,
  produceResponse,
  rulesWith,
  until,
} from './relayed.ts';

const DEAD_LETTERS = { deadLetter: { topic: 'letters' } };
const unanswered = (id) => produce(id, [batchOf([1])], { acks: 0, topic: 'no-rule' });
const isClosing = ({ client, broker }) => client.finSent && broker.finSent;

/** Request 1 is refused, and its response waits for the dead letter. Request 2 is a heartbeat. */
async function withResponseHeldBack() {
  const relay = connect(fakeGateway(rulesWith({ action: 'Reject', ...DEAD_LETTERS })));
  const letter = Promise.withResolvers();
  relay.gateway.deadLetters.write.mockReturnValue(letter.promise);
  relay.client.send(produce(1, [batchOf([-1])]), heartbeat(2));
  await until(() => relay.requestIds().length === 2);
  relay.broker.send(produceResponse(1, ErrorCode.INVALID_RECORD), heartbeatResponse(2));
  return { ...relay, letter };
}

/** Request 1 waits for its topic's settings. Request 2 is a heartbeat. */
async function withRequestHeldBack() {
  const relay = connect(fakeGateway(rulesWith({ action: 'Mark' })));
  const settings = Promise.withResolvers();
  const asked = Promise.withResolvers();
  relay.gateway.quarantine.isPrepared = () => false;
  relay.gateway.quarantine.prepare = () => (asked.resolve(), settings.promise);
  relay.client.send(produce(1, [batchOf([-1])]), heartbeat(2));
  await asked.promise;
  return { ...relay, settings };
}

describe('order', () => {
  test('frames that the proxy does not decode pass unchanged, however they are cut', () => {
    const { client, broker } = connect();
    const requests = Buffer.concat([heartbeat(1), heartbeat(2)]);
    const responses = Buffer.concat([heartbeatResponse(1), heartbeatResponse(2)]);
    for (const byte of requests) client.send(Buffer.of(byte));
    for (const byte of responses) broker.send(Buffer.of(byte));
    expect([broker.written, client.written]).toEqual([requests, responses]);
  });

  test('a request that has to wait is not overtaken by the next', async () => {
    const { settings, requestIds, client } = await withRequestHeldBack();
    expect([requestIds(), client.paused]).toEqual([[], true]);
    settings.resolve();
    await expect.poll(requestIds).toEqual([1, 2]);
  });

  test('a response that has to wait is not overtaken by the next', async () => {
    const { letter, responseIds } = await withResponseHeldBack();
    expect(responseIds()).toEqual([]);
    letter.resolve();
    await expect.poll(responseIds).toEqual([1, 2]);
  });

  test('a response out of order closes the connection, and does not reach the client', async () => {
    const relay = connect();
    relay.client.send(heartbeat(1), heartbeat(2));
    relay.broker.send(heartbeatResponse(2));
    expect([relay.responseIds(), isClosing(relay)]).toEqual([[], true]);
    expect(relay.seen.logs).toEqual([expect.stringContaining('request 1 was due')]);
  });

  test('no response is expected for a request with acks=0', () => {
    const relay = connect();
    relay.client.send(unanswered(1), heartbeat(2));
    relay.broker.send(heartbeatResponse(2));
    expect([relay.requestIds(), relay.responseIds()]).toEqual([[1, 2], [2]]);
    expect(isClosing(relay)).toBe(false);
  });
});

describe('back-pressure', () => {
  test('the client is not read while the broker is slow to read', async () => {
    const { client, broker, requestIds } = connect();
    broker.congested = true;
    client.send(heartbeat(1));
    client.send(heartbeat(2));
    expect([requestIds(), client.paused]).toEqual([[1], true]);
    broker.catchUp();
    await expect.poll(requestIds).toEqual([1, 2]);
  });

  test('the broker is not read while the client is slow to read', async () => {
    const { client, broker, responseIds } = connect();
    client.send(heartbeat(1), heartbeat(2));
    client.congested = true;
    broker.send(heartbeatResponse(1));
    broker.send(heartbeatResponse(2));
    expect([responseIds(), broker.paused]).toEqual([[1], true]);
    client.catchUp();
    await expect.poll(responseIds).toEqual([1, 2]);
  });

  test('when too many requests are in flight, each response lets one more through', async () => {
    const { client, broker, requestIds } = connect();
    client.send(...Array.from({ length: 1030 }, (_, index) => heartbeat(index + 1)));
    expect([requestIds().at(-1), client.paused]).toEqual([1025, true]);
    broker.send(heartbeatResponse(1));
    await until(() => requestIds().length > 1025);
    expect(requestIds().slice(-2)).toEqual([1025, 1026]);
  });
});

describe('a close in mid-flight', () => {
  test('a client that has sent its FIN still gets the responses that are due', async () => {
    const relay = connect();
    relay.client.send(heartbeat(1));
    relay.client.hangUp();
    expect(relay.gateway.connection.close).toHaveBeenNthCalledWith(1, { byClient: true });
    expect(isClosing(relay)).toBe(false);
    relay.broker.send(heartbeatResponse(1));
    expect([relay.responseIds(), isClosing(relay)]).toEqual([[1], true]);
    relay.broker.hangUp();
    await relay.session.closed;
  });

  test('the requests before a bad one are answered, and those after it are not sent', () => {
    const relay = connect();
    relay.client.send(heartbeat(1), Buffer.from('GET / HTTP/1.1\r\n'), heartbeat(2));
    relay.client.send(heartbeat(3));
    expect([relay.requestIds(), isClosing(relay)]).toEqual([[1], false]);
    relay.broker.send(heartbeatResponse(1));
    expect([relay.responseIds(), isClosing(relay)]).toEqual([[1], true]);
    expect(relay.seen.errors).toEqual(['bad_frame']);
  });

  test('when the broker fails, the client is closed and the batch in flight is unconfirmed', async () => {
    const relay = connect();
    relay.client.send(produce(1, [batchOf([1])]));
    await until(() => relay.requestIds().length === 1);
    relay.broker.hangUp(Object.assign(new Error('reset'), { code: 'ECONNRESET' }));
    expect(isClosing(relay)).toBe(true);
    expect(relay.seen).toMatchObject({
      outcomes: [{ fate: 'unconfirmed' }],
      errors: ['connection'],
    });
    expect(relay.gateway.connection.close).toHaveBeenNthCalledWith(1, { byClient: false });
  });

  test('responses that arrived before the broker closed are delivered first', async () => {
    const relay = await withResponseHeldBack();
    relay.broker.hangUp();
    expect(isClosing(relay)).toBe(false);
    relay.letter.resolve();
    await until(() => isClosing(relay));
    expect(relay.responseIds()).toEqual([1, 2]);
  });

  test('a request that is still waiting when its client ends is sent and answered', async () => {
    const relay = await withRequestHeldBack();
    relay.client.hangUp();
    expect(isClosing(relay)).toBe(false);
    relay.settings.resolve();
    await expect.poll(relay.requestIds).toEqual([1, 2]);
    relay.broker.send(produceResponse(1, 0), heartbeatResponse(2));
    await until(() => isClosing(relay));
    expect(relay.responseIds()).toEqual([1, 2]);
  });

  test('half a request gives its memory back', () => {
    const { client, gateway, requestIds } = connect();
    client.send(produce(1, [batchOf([1])]).subarray(0, 50));
    expect(gateway.memory.used).toBe(50);
    client.hangUp();
    expect([gateway.memory.used, requestIds()]).toEqual([0, []]);
  });
});

describe('draining', () => {
  test('the client gets its FIN after the responses that are due, and new requests are dropped', () => {
    const { session, client, broker, requestIds, responseIds } = connect();
    client.send(heartbeat(1));
    session.drain();
    client.send(heartbeat(2));
    expect([requestIds(), client.finSent]).toEqual([[1], false]);
    broker.send(heartbeatResponse(1));
    expect([responseIds(), client.finSent, broker.finSent]).toEqual([[1], true, false]);
  });

  test('requests with acks=0 are relayed until another request has been dropped', async () => {
    const relay = connect();
    relay.session.drain();
    relay.client.send(unanswered(1), heartbeat(2), unanswered(3));
    relay.client.hangUp();
    await until(() => isClosing(relay));
    expect(relay.requestIds()).toEqual([1]);
    expect(relay.gateway.connection.close).toHaveBeenNthCalledWith(1, { byClient: false });
  });

  test('a client that ignores the FIN is cut after 5 s', () => {
    const { session, client } = connect();
    const before = Date.now();
    session.drain();
    session.checkTimeouts(before + 5000);
    expect(client.destroyed).toBe(false);
    session.checkTimeouts(Date.now() + 5001);
    expect(client.destroyed).toBe(true);
  });
});

describe('time-outs', () => {
  /** Returns the reasons for which the session was cut, after so long a silence. */
  function afterSilence({ session, seen }, milliseconds) {
    session.checkTimeouts(Date.now());
    session.checkTimeouts(Date.now() + milliseconds);
    return seen.errors;
  }

  test('an idle connection is cut, but not one that awaits a response', () => {
    const [idle, polling] = [connect(), connect()];
    polling.client.send(heartbeat(1));
    expect(afterSilence(idle, LIMITS.idleTimeoutMs + 1)).toEqual(['idle']);
    expect(afterSilence(polling, LIMITS.idleTimeoutMs + 1)).toEqual([]);
    expect([idle.client.destroyed, polling.client.destroyed]).toEqual([true, false]);
  });

  test('a client that stops inside a frame is cut', () => {
    const relay = connect();
    relay.client.send(heartbeat(1).subarray(0, 6));
    expect(afterSilence(relay, LIMITS.frameTimeoutMs + 1)).toEqual(['incomplete_frame']);
  });

  test('a client is not cut for the time that the proxy makes it wait', async () => {
    expect(afterSilence(await withRequestHeldBack(), LIMITS.idleTimeoutMs + 1)).toEqual([]);
  });
});
