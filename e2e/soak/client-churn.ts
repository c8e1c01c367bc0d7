/**
 * The steps of the soak test that act as Kafka clients and console users. Each opens new
 * connections.
 */
import { once } from 'node:events';
import { connect } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { ErrorCode, Fetch } from '@kafka-gatekeeper/wire';
import type { Kafka } from 'kafkajs';
import { batchOf, frameOf, produceFrame, RawClient } from '../kafka/proxy/raw-client.ts';
import { kafkaJs, type ProxyProcess, waitFor } from '../src/index.ts';
import { ACTIONS, type System } from './system.ts';

const CODECS = ['none', 'gzip', 'snappy', 'lz4', 'zstd'] as const;
const PAGES = [
  'audit',
  'audit/partitions',
  'audit/findings',
  'rules',
  'cluster',
  'groups',
  'topics',
];

interface QualityReport {
  totals: { records: number } | null;
  owners: unknown[];
}

let owners = 0;

/** Records of an owner that has not been seen before. The first is bad. */
function ofNewOwner(count: number): string[] {
  const team = `team-${owners++}`;
  const note = 'Zürich → 東京 '.repeat(10);
  return Array.from({ length: count }, (_, id) =>
    JSON.stringify({ id, team, cost: id === 0 ? -1.5 : 1.5, note }),
  );
}

async function dial(system: System, proxy: ProxyProcess): Promise<RawClient> {
  const address = { host: '127.0.0.1', port: proxy.brokerPort(1) };
  const isTls = proxy === system.tlsProxy;
  const socket = isTls ? connectTls({ ...address, ca: system.authority.cert }) : connect(address);
  await once(socket, isTls ? 'secureConnect' : 'connect');
  return new RawClient(socket);
}

async function send(client: RawClient, topic: string, batch: Buffer): Promise<void> {
  const { errorCode } = await client.produce(topic, batch);
  const expected = topic === 'Reject' ? ErrorCode.INVALID_RECORD : 0;
  if (errorCode !== expected) throw new Error(`a batch for ${topic} got code ${errorCode}`);
}

async function ask<T>(url: string): Promise<T> {
  const response = await fetch(url, { headers: { connection: 'close' } });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return (await response.json()) as T;
}

/**
 * Fills the console's table of owners, and returns its size. The table keeps each owner for a day,
 * up to a limit. Once it is full, any further growth in memory is a leak.
 */
export async function fillOwnerTable(system: System): Promise<number> {
  for (let sent = 0, held = 0; sent < 100_000;) {
    for (const proxy of [system.proxy, system.tlsProxy]) {
      using client = await dial(system, proxy);
      const values = Array.from({ length: 1500 }, () => ofNewOwner(1)).flat();
      await send(client, 'Observe', batchOf(values));
      sent += values.length;
    }
    const counted = async (): Promise<QualityReport | false> => {
      const report = await ask<QualityReport>(`${system.auditorUrl}/api/v1/quality`);
      return report.totals?.records === sent && report;
    };
    const { length } = (await waitFor('the counts', counted, { intervalMs: 2000 })).owners;
    if (length === held) return held;
    held = length;
  }
  throw new Error("The console's table of owners has no limit");
}

/**
 * Opens a connection for each rule action, and then one for each way in which a client can
 * disconnect abruptly.
 */
export async function churnConnections(system: System, turn: number): Promise<void> {
  for (const proxy of [system.proxy, system.tlsProxy]) {
    for (const topic of ACTIONS) {
      using client = await dial(system, proxy);
      // kafkajs can decompress only the first two codecs, so the others go to the Reject topic,
      // where these batches are never stored.
      const compression = CODECS[turn % (topic === 'Reject' ? CODECS.length : 2)];
      await send(client, topic, batchOf(ofNewOwner(20), { compression }));
    }
    const frame = produceFrame('Mark', batchOf(ofNewOwner(100)));
    const partitions = [{ partition: 0, fetchOffset: 0n, partitionMaxBytes: 1 }];
    const topics = [{ topic: 'Quarantine', partitions }];
    const longPoll = frameOf(Fetch, 12, { maxWaitMs: 1000, minBytes: 1 << 30, topics });
    for (const last of [frame, frame.subarray(0, -1), longPoll, Buffer.from('GET / HTTP/1.1\n')]) {
      using client = await dial(system, proxy);
      await client.send(last);
    }
    // With the TLS proxy, these two connections stop in the middle of the handshake. The first is
    // reset. The second goes silent, so the proxy must close it.
    (await RawClient.connect(proxy.port)).socket.resetAndDestroy();
    const mute = await RawClient.connect(proxy.port);
    await mute.send(proxy === system.tlsProxy ? Buffer.of(22, 3) : frame.subarray(0, 60));
    mute.socket.resume();
  }
}

function kafkaOf(system: System, turn: number, clientId: string): Kafka {
  return turn % 2
    ? kafkaJs(system.tlsProxy.bootstrap, { clientId, ssl: { ca: system.authority.cert } })
    : kafkaJs(system.proxy.bootstrap, { clientId });
}

/** A new idempotent producer writes, and a new member of the group reads up to that and commits. */
export async function produceAndConsume(system: System, turn: number): Promise<void> {
  const producer = kafkaOf(system, turn, 'billing').producer({ idempotent: true });
  const consumer = kafkaOf(system, turn >> 1, 'warehouse').consumer({
    groupId: 'warehouse',
    maxWaitTimeInMs: 200,
  });
  await using stack = new AsyncDisposableStack();
  stack.defer(() => producer.disconnect());
  stack.defer(() => consumer.disconnect());

  await producer.connect();
  const awaited = new Set<string>();
  for (const topic of ACTIONS) {
    const values = ofNewOwner(50).slice(topic === 'Reject' ? 1 : 0);
    await producer.send({ topic, messages: values.map((value) => ({ value })) });
    awaited.add(values.at(-1)!);
  }
  await consumer.connect();
  await consumer.subscribe({ topics: ACTIONS, fromBeginning: true });
  await consumer.run({
    eachBatch: async ({ batch }) => {
      for (const { value } of batch.messages) awaited.delete(String(value));
    },
  });
  await waitFor('the records to arrive', () => awaited.size === 0);
}

/** Requests the metrics and the console's API, as Prometheus and a console user would. */
export async function readPages(system: System, turn: number): Promise<void> {
  const { proxy, tlsProxy, auditorUrl, operatorUrl } = system;
  for (const url of [proxy.adminUrl, tlsProxy.adminUrl, auditorUrl, operatorUrl]) {
    await (await fetch(`${url}/metrics`, { headers: { connection: 'close' } })).text();
  }
  for (const page of [...PAGES, `quality?owner=team-${turn}`]) {
    await ask(`${auditorUrl}/api/v1/${page}`);
  }
}
