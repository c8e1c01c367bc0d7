/** A real session between two in-memory links, with the test as its client and as its broker. */
import { setImmediate as nextTurn } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { parseRules } from '@kafka-gatekeeper/rules';
import {
  buildBatch,
  decodeResponse,
  encodeRequest,
  encodeResponse,
  ErrorCode,
  Produce,
  readRequestHeader,
} from '@kafka-gatekeeper/wire';
import { vi } from 'vitest';
import { DEAD_LETTER_HEADER } from '@kafka-gatekeeper/stored';
import { RetryFilter } from '../src/produce/retry-filter.ts';
import { Conversation } from '../src/protocol/conversation.ts';
import { FrameMemory } from '../src/relay/frame-memory.ts';
import { Session } from '../src/relay/session.ts';

const VERSION = 9;
export const LIMITS = {
  maxFrameBytes: 32 << 20,
  maxBatchBytes: 32 << 20,
  maxBatchRecords: 1000,
  frameTimeoutMs: 30_000,
  idleTimeoutMs: 600_000,
};

/** Like a socket, it delivers nothing while it is paused, and overwrites its buffer after a read. */
class FakeLink {
  /** All that the session has written to this peer. */
  written = Buffer.alloc(0);
  paused = true;
  congested = false;
  ended = false;
  finSent = false;
  destroyed = false;
  onData;
  onDrain;
  onEnd;
  #unread = [];
  #closed = Promise.withResolvers();
  closed = this.#closed.promise;

  /** The peer sends these bytes, which arrive in one read. */
  send(...parts) {
    this.#unread.push(Buffer.concat(parts));
    this.#deliver();
  }

  /** The peer sends its FIN, or its connection fails. */
  hangUp(error?) {
    this.ended = true;
    this.onEnd(error);
    this.#closeIfEnded();
  }

  /** As `hangUp`, but the session learns of it only once it has read all that was sent before. */
  close() {
    this.#unread.push(null);
    this.#deliver();
  }

  /** The peer has read what was queued for it. */
  catchUp() {
    this.congested = false;
    this.onDrain();
  }

  get frames() {
    const frames = [];
    for (let at = 0; at < this.written.length; at += frames.at(-1).length) {
      frames.push(this.written.subarray(at, at + 4 + this.written.readInt32BE(at)));
    }
    return frames;
  }

  write(bytes, release) {
    if (!this.finSent) this.written = Buffer.concat([this.written, bytes]);
    release?.();
  }

  pause() {
    this.paused = true;
  }

  resume() {
    this.paused = false;
    setImmediate(() => this.#deliver());
  }

  sendFin() {
    this.finSent = true;
    this.#closeIfEnded();
  }

  end() {
    this.onData = () => {};
    this.sendFin();
  }

  destroy() {
    this.destroyed = true;
    this.#closed.resolve();
  }

  #closeIfEnded() {
    if (this.ended && this.finSent) this.destroy();
  }

  #deliver() {
    while (!this.paused && this.#unread.length > 0) {
      const chunk = this.#unread.shift();
      if (chunk === null) return this.hangUp();
      this.onData(chunk, false);
      chunk.fill(0xee);
    }
  }
}

/** Rules for the topic `t`, where `n` must be a positive int and `team` is the owner. */
export function rulesWith(spec = {}, options = {}) {
  const rule = {
    apiVersion: 'kafka-gatekeeper.io/v1alpha1',
    kind: 'GatekeeperRule',
    metadata: { name: 'positive' },
    spec: {
      topics: ['t'],
      owner: { key: 'team' },
      fields: [{ name: 'n', type: 'int', rule: 'n > 0' }],
      ...spec,
    },
  };
  return parseRules(JSON.stringify(rule), 'rules.json', options);
}

/** What connections share. `seen` records all that they count, copy and log. */
export function fakeGateway(rules = rulesWith()) {
  const seen = {
    counted: [],
    outcomes: [],
    letters: [],
    lostLetters: [],
    errors: [],
    logs: [],
    held: 0,
    holds: [],
    lost: 0,
  };
  const headerOf = ({ record }) =>
    JSON.parse(record.headers.find(({ key }) => key === DEAD_LETTER_HEADER).value);
  const errorCounter = { inc: ({ reason }) => seen.errors.push(reason) };
  const connection = { close: vi.fn() };
  return {
    seen,
    connection,
    rules: () => rules,
    limits: LIMITS,
    memory: new FrameMemory(64 << 20),
    retries: new RetryFilter(),
    log: { write: (_, { cause }, message) => seen.logs.push(`${message}: ${cause}`) },
    metrics: {
      countBytes() {},
      connectionErrors: errorCounter,
      upstreamErrors: errorCounter,
      heldConnections: { inc: () => seen.held++, dec: () => seen.held-- },
      holds: { inc: ({ result }) => seen.holds.push(result) },
      lostRecords: { inc: (records) => (seen.lost += records) },
      recent: {
        add: ({ partition, counts, bad }) =>
          seen.counted.push({
            partition,
            valid: counts.owners.get('ads')?.valid ?? 0,
            bad: bad.length,
            refused: false,
            ...(counts.unchecked > 0 && { unchecked: counts.unchecked }),
          }),
      },
      records: {
        countRefused: () => (seen.counted.at(-1).refused = true),
        countUninspected: (_, reason) => seen.errors.push(reason),
      },
    },
    deadLetters: {
      write: vi.fn(async (letters) => void seen.letters.push(...letters.map(headerOf))),
      giveUp: (letters) => seen.lostLetters.push(...letters.map(headerOf)),
    },
    quarantine: {
      withholding: { covers: () => false },
      settings: { of: () => undefined, maxBatchBytes: () => 1 << 20, lowerLimit: vi.fn() },
      isPrepared: () => true,
    },
    audit: { connect: () => ({ connection, watchesGroupRequest: () => false }) },
    extensions: [
      {
        tapsTopic: (topic) => topic === 't',
        // oxlint-disable-next-line require-yield -- this tap never has to pause
        *tapBatch() {
          return (outcome) => seen.outcomes.push(outcome);
        },
      },
    ],
  };
}

export function connect(gateway = fakeGateway()) {
  const [client, broker] = [new FakeLink(), new FakeLink()];
  const conversation = new Conversation(gateway, { address: '127.0.0.1:5000' }, '127.0.0.1');
  return {
    gateway,
    seen: gateway.seen,
    client,
    broker,
    session: new Session(client, broker, conversation, gateway),
    /** The correlation ids of the requests that the broker has received. */
    requestIds: () => broker.frames.map((frame) => frame.readInt32BE(8)),
    /** The correlation ids of the responses that the client has received. */
    responseIds: () => client.frames.map((frame) => frame.readInt32BE(4)),
    requests: () => broker.frames.map(readProduce),
    /** For each Produce response that the client has received, its partitions. */
    answers: () =>
      client.frames.map(
        (frame) => decodeResponse(Produce, VERSION, frame).responses[0].partitionResponses,
      ),
  };
}

/** A connection on which the broker has authorised the client for `t`, with no trace of that. */
export function connectAuthorised(gateway) {
  const relay = connect(gateway);
  const { client, broker } = relay;
  // A batch that cannot be read needs no slow step.
  client.send(produce(0, [Buffer.alloc(1)]));
  broker.send(produceResponse(0, ErrorCode.NOT_LEADER_OR_FOLLOWER));
  client.written = broker.written = Buffer.alloc(0);
  gateway.seen.errors.length = gateway.seen.logs.length = 0;
  return relay;
}

/** A record for each number. A negative number breaks the rule, and any other value is used as it is. */
export function batchOf(numbers, options = {}) {
  const text = (n) => (typeof n === 'number' ? JSON.stringify({ team: 'ads', n }) : n);
  return buildBatch(
    numbers.map((n) => ({ value: Buffer.from(text(n)), timestamp: 0 })),
    options,
  );
}

/** The batches go to partitions 0, 1 and so on. */
export function produce(
  correlationId,
  batches,
  { acks = -1, topic = 't', timeoutMs = 60_000 } = {},
) {
  const partitionData = batches.map((records, index) => ({ index, records }));
  const body = { acks, timeoutMs, topicData: [{ name: topic, partitionData }] };
  return encodeRequest(Produce, { version: VERSION, correlationId, clientId: 'app' }, body);
}

/** Answers for partitions 0, 1 and so on. A stored batch gets the base offset 100. */
export function produceResponse(correlationId, ...errorCodes) {
  const partitionResponses = errorCodes.map((errorCode, index) => {
    return { index, errorCode, baseOffset: errorCode === 0 ? 100n : -1n };
  });
  const body = { responses: [{ name: 't', partitionResponses }] };
  return encodeResponse(Produce, { version: VERSION, correlationId }, body);
}

function readProduce(frame) {
  const { bodyStart } = readRequestHeader(frame, Produce);
  const { acks, topicData } = Produce.request.decode(frame.subarray(bodyStart), VERSION);
  return { acks, batches: topicData[0].partitionData.map(({ records }) => records) };
}

/** A Heartbeat request, which the proxy does not decode. */
export function heartbeat(correlationId) {
  const frame = Buffer.alloc(16);
  frame.writeInt32BE(12);
  frame.writeInt16BE(12, 4);
  frame.writeInt32BE(correlationId, 8);
  return frame;
}

export function heartbeatResponse(correlationId) {
  const frame = Buffer.alloc(14);
  frame.writeInt32BE(10);
  frame.writeInt32BE(correlationId, 4);
  return frame;
}

/** Afterwards, a WeakRef is empty unless something still keeps its target. */
export async function collectGarbage() {
  await nextTurn();
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
}

/** Waits for a condition. Even short work can pause on a busy machine, so any step may need this. */
export function until(condition) {
  return vi.waitUntil(condition, { interval: 1, timeout: 30_000 });
}
