import { ErrorCode, readRecords } from '@kafka-gatekeeper/wire';
import { describe, expect, test } from 'vitest';
import { Metrics } from '../src/metrics/metrics.ts';
import {
  batchOf,
  connect,
  fakeGateway,
  produce,
  produceResponse,
  rulesWith,
  until,
} from './relayed.ts';

const { NONE, INVALID_RECORD, NOT_LEADER_OR_FOLLOWER, TOPIC_AUTHORIZATION_FAILED } = ErrorCode;
const DEAD_LETTERS = { deadLetter: { topic: 'letters' } };
const COUNTED = { partition: 0, valid: 2, bad: 1, refused: false };
const mixed = (options?) => batchOf([1, -1, 2], options);

/** A connection with helpers that send one request at a time. */
function producer(spec, gateway = fakeGateway(rulesWith(spec))) {
  const relay = connect(gateway);
  let id = 0;
  async function send(batches, options?) {
    relay.client.send(produce(++id, batches, options));
    await until(() => relay.requestIds().includes(id));
  }
  const answer = (...errorCodes) => relay.broker.send(produceResponse(id, ...errorCodes));
  async function roundTrip(batches, ...errorCodes) {
    await send(batches);
    answer(...errorCodes);
    await until(() => relay.responseIds().includes(id));
    return relay.answers().at(-1);
  }
  return { ...relay, send, answer, roundTrip };
}

describe("what is counted and copied for each of the broker's answers", () => {
  test('nothing is, until the broker has answered', async () => {
    const { send, seen } = producer(DEAD_LETTERS);
    await send([mixed()]);
    expect(seen).toMatchObject({ counted: [], letters: [], outcomes: [] });
  });

  test.each([
    ['NONE', 'stored', [COUNTED], [{ offset: 101, fate: 'delivered' }]],
    ['REQUEST_TIMED_OUT', 'unconfirmed', [COUNTED], [{ offset: null }]],
    ['NOT_ENOUGH_REPLICAS_AFTER_APPEND', 'unconfirmed', [COUNTED], [{ offset: null }]],
    ['NOT_ENOUGH_REPLICAS', 'failed', [], []],
    ['NOT_LEADER_OR_FOLLOWER', 'failed', [], []],
    ['MESSAGE_TOO_LARGE', 'failed', [], []],
    ['TOPIC_AUTHORIZATION_FAILED', 'failed', [], []],
  ])('%s reaches the producer, and the batch is %s', async (name, fate, counted, letters) => {
    const { roundTrip, seen, client } = producer(DEAD_LETTERS);
    await roundTrip([mixed()], ErrorCode[name]);
    expect(client.written).toEqual(produceResponse(1, ErrorCode[name]));
    expect(seen).toMatchObject({ counted, letters, outcomes: [{ fate }] });
  });

  test('each partition is settled by its own answer', async () => {
    const { roundTrip, seen } = producer(DEAD_LETTERS);
    await roundTrip([mixed(), mixed()], NOT_LEADER_OR_FOLLOWER, NONE);
    expect(seen).toMatchObject({ counted: [{ partition: 1 }], letters: [{ partition: 1 }] });
  });

  test("the response for a stored record does not wait for the record's dead letter", async () => {
    const { roundTrip, gateway } = producer(DEAD_LETTERS);
    gateway.deadLetters.write.mockReturnValue(new Promise(() => {}));
    expect(await roundTrip([mixed()], NONE)).toMatchObject([{ errorCode: NONE }]);
    expect(gateway.deadLetters.write).toHaveBeenCalledOnce();
  });

  test('a batch that cannot be read is counted as a batch, and its records are not', async () => {
    const { roundTrip, seen } = producer({});
    await roundTrip([mixed().subarray(0, -1)], ErrorCode.CORRUPT_MESSAGE);
    expect(seen).toMatchObject({ errors: ['undecodable'], counted: [] });
  });

  test('a batch that only its marks made too large closes the connection, so that it is resent', async () => {
    const { send, answer, client, gateway, seen } = producer({ action: 'Mark' });
    await send([mixed()]);
    answer(ErrorCode.MESSAGE_TOO_LARGE);
    expect([client.frames, client.finSent, seen.counted]).toEqual([[], true, []]);
    expect(gateway.quarantine.settings.lowerLimit).toHaveBeenCalledWith('t', mixed().length);
  });
});

describe('a refused batch', () => {
  const REJECT = { action: 'Reject', ...DEAD_LETTERS };

  test('goes to the broker empty, and the producer is told which record is bad', async () => {
    const { roundTrip, requests, seen } = producer(REJECT);
    const answers = await roundTrip([mixed(), batchOf([1])], INVALID_RECORD, NONE);
    expect(requests()[0].batches).toEqual([Buffer.alloc(0), batchOf([1])]);
    expect(answers).toMatchObject([
      {
        errorCode: INVALID_RECORD,
        errorMessage: expect.stringContaining('n > 0 is false'),
        recordErrors: [{ batchIndex: 1 }],
      },
      { errorCode: NONE, baseOffset: 100n },
    ]);
    expect(seen).toMatchObject({
      counted: [{ ...COUNTED, refused: true }, { refused: false }],
      letters: [{ fate: 'refused', offset: null }],
    });
  });

  test('tells a client that is not authorised nothing of the rules, and is not counted', async () => {
    const { roundTrip, seen } = producer(REJECT);
    expect(await roundTrip([mixed()], TOPIC_AUTHORIZATION_FAILED)).toMatchObject([
      { errorCode: TOPIC_AUTHORIZATION_FAILED, errorMessage: null, recordErrors: [] },
    ]);
    expect(seen).toMatchObject({ counted: [], letters: [] });
  });
});

describe('a connection that ends before the answer', () => {
  test('counts the batch, and reports its dead letter as lost', async () => {
    const { roundTrip, send, broker, seen } = producer(DEAD_LETTERS);
    await roundTrip([batchOf([1])], NONE);
    await send([mixed()]);
    broker.hangUp();
    expect(seen.counted.slice(1)).toEqual([COUNTED]);
    expect(seen).toMatchObject({ letters: [], lostLetters: [{ offset: null }] });
  });

  test('counts nothing if the broker has never authorised the client', async () => {
    const { roundTrip, send, broker, seen } = producer(DEAD_LETTERS);
    await roundTrip([mixed()], TOPIC_AUTHORIZATION_FAILED);
    await send([mixed()]);
    broker.hangUp();
    expect(seen).toMatchObject({ counted: [], letters: [], lostLetters: [] });
  });
});

describe('retries', () => {
  const numbered = (baseSequence) => mixed({ producerId: 7n, producerEpoch: 0, baseSequence });

  test("an idempotent producer's retry is counted once, even on another connection", async () => {
    const first = producer(DEAD_LETTERS);
    await first.roundTrip([numbered(0)], ErrorCode.REQUEST_TIMED_OUT);
    const second = producer({}, first.gateway);
    await second.roundTrip([numbered(0)], NONE);
    expect(first.seen.counted).toEqual([COUNTED]);
    // Each attempt is copied, under one id by which readers can tell that it is one record.
    const [letter, again] = first.seen.letters;
    expect(again).toMatchObject({ id: letter.id, offset: 101 });

    await second.roundTrip([numbered(3)], NONE);
    expect(first.seen.counted).toEqual([COUNTED, COUNTED]);
  });

  test('a batch that failed is counted when its retry is stored', async () => {
    const { roundTrip, seen } = producer({});
    await roundTrip([numbered(0)], NOT_LEADER_OR_FOLLOWER);
    await roundTrip([numbered(0)], NONE);
    expect(seen.counted).toEqual([COUNTED]);
  });

  test('a batch that takes the sequence numbers of a refused one is no retry', async () => {
    const { roundTrip, seen } = producer({ action: 'Reject' });
    await roundTrip([numbered(0)], INVALID_RECORD);
    await roundTrip([batchOf([1], { producerId: 7n, producerEpoch: 0, baseSequence: 0 })], NONE);
    expect(seen.counted).toMatchObject([{ refused: true }, { refused: false }]);
  });

  test('equal batches from a producer that is not idempotent are each counted', async () => {
    const { roundTrip, seen } = producer({});
    await roundTrip([mixed()], NONE);
    await roundTrip([mixed()], NONE);
    expect(seen.counted).toEqual([COUNTED, COUNTED]);
  });
});

describe('acks=0', () => {
  const NO_ACKS = { acks: 0 };

  test('a record that Reject cuts out of its batch is a violation in the metrics', async () => {
    const metrics = new Metrics(10);
    const { client, broker } = connect({
      ...fakeGateway(rulesWith({ action: 'Reject' })),
      metrics,
    });
    client.send(produce(1, [mixed()], NO_ACKS));
    await until(() => broker.frames.length === 1);
    broker.send(produceResponse(1, NONE));
    expect(await metrics.registry.metrics()).toMatch(
      /^kafka_gatekeeper_violations_total.*"ads".* 1$/m,
    );
  });

  test('only the first request asks the broker for an answer, which the client never sees', async () => {
    const { send, answer, requests, client, seen } = producer({});
    await send([mixed()], NO_ACKS);
    answer(NONE);
    await send([mixed()], NO_ACKS);
    expect(requests().map(({ acks }) => acks)).toEqual([1, 0]);
    expect([client.frames, client.finSent]).toEqual([[], false]);
    expect(seen).toMatchObject({
      counted: [COUNTED, COUNTED],
      outcomes: [{ fate: 'stored' }, { fate: 'unconfirmed' }],
    });
  });

  test('a batch with a dead letter asks for an answer, to learn its offset', async () => {
    const { roundTrip, send, answer, requests, seen } = producer(DEAD_LETTERS);
    await roundTrip([batchOf([1])], NONE);
    await send([mixed()], NO_ACKS);
    answer(NONE);
    expect(requests()[1].acks).toBe(1);
    expect(seen.letters).toMatchObject([{ offset: 101 }]);
  });

  test('an error closes the connection, as the broker itself would', async () => {
    const { send, answer, client, seen } = producer({});
    await send([mixed()], NO_ACKS);
    answer(NOT_LEADER_OR_FOLLOWER);
    expect([client.frames, client.finSent, seen.counted]).toEqual([[], true, []]);
  });

  test('Reject cuts out the bad record, and the good ones are stored', async () => {
    const { send, answer, requests, seen } = producer({ action: 'Reject', ...DEAD_LETTERS });
    await send([mixed()], NO_ACKS);
    answer(NONE);
    const stored = [...readRecords(requests()[0].batches[0])];
    expect(stored.map(({ value }) => JSON.parse(value).n)).toEqual([1, 2]);
    expect(seen).toMatchObject({
      counted: [
        { valid: 2, bad: 0, refused: false },
        { valid: 0, bad: 1, refused: true },
      ],
      letters: [{ fate: 'refused', offset: null }],
    });
  });
});
