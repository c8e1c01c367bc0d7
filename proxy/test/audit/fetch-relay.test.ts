/** How a Fetch response is read when withholding and the audit both need it. */
import zlib from 'node:zlib';
import { summarise } from '@kafka-gatekeeper/audit';
import {
  buildBatch,
  decodeResponse,
  encodeResponse,
  Fetch,
  readRecords,
} from '@kafka-gatekeeper/wire';
import { afterEach, expect, test, vi } from 'vitest';
import { ConnectionTap } from '../../src/audit/connection-tap.ts';
import { fetchExchange } from '../../src/fetch/fetch-exchange.ts';
import { batch, recordsAt, Tapped } from './tapped.ts';

const VERSION = 12;
const MARK = { key: 'kafka-gatekeeper-violations', value: Buffer.from('{"action":"Quarantine"}') };

afterEach(() => vi.restoreAllMocks());

/** Fetches partition 0 of each topic from offset 0, on a gateway that withholds from `covered`. */
function fetchOf(tap: Tapped, topics: string[], covered: string[]) {
  const withholding = {
    anywhere: covered.length > 0,
    covers: (topic) => covered.includes(topic),
    counts: () => true,
    letsThrough: () => false,
  };
  const gateway: any = {
    quarantine: { withholding },
    limits: { maxBatchBytes: 1 << 20, maxBatchRecords: 1000 },
    metrics: { records: { countWithheld() {} } },
    log: { write() {} },
  };
  const client = { address: '127.0.0.1:5000' };
  const request = { topics: topics.map((topic) => ({ topic, partitions: [{}] })) };
  const connection = new ConnectionTap(tap.core, client, undefined, gateway.log);
  const watcher = connection.watchFetch('app', Fetch.request.encode(request, VERSION), VERSION);
  const rewriter: any = { endpoints: () => false };
  return fetchExchange({ gateway, client, rewriter }, Fetch.key, VERSION, watcher);
}

function responseOf(records: Record<string, Buffer>): Buffer {
  const responses = Object.entries(records).map(([topic, it]) => ({
    topic,
    partitions: [{ records: it }],
  }));
  return encodeResponse(Fetch, { version: VERSION, correlationId: 1 }, { responses });
}

test('each batch is decompressed once, and only for a topic that needs it', async () => {
  const tap = new Tapped();
  tap.ids.set('orders-plain', 'plain-id');
  const marked = recordsAt(0, 4).map((record, at) => ({
    ...record,
    headers: at === 2 ? [MARK] : [],
  }));
  const gzipped = () => batch(0, 4, { compression: 'gzip' });
  const records = {
    orders: buildBatch(marked, { compression: 'gzip' }),
    'orders-plain': gzipped(),
    other: gzipped(),
  };
  const exchange = fetchOf(tap, Object.keys(records), ['orders']);
  const gunzip = vi.spyOn(zlib, 'gunzipSync');
  const frame = await exchange.respond!(responseOf(records), false);
  exchange.written!();
  expect(gunzip).toHaveBeenCalledTimes(2);

  const served = decodeResponse(Fetch, VERSION, frame!).responses[0]!.partitions[0]!.records!;
  expect([...readRecords(served)].map(({ offset }) => offset)).toEqual([0, 1, 3]);
  const runs = [{ begin: 0, parts: [[4, 4, summarise(recordsAt(0, 4), 0)]] }];
  expect(tap.flush().streams).toMatchObject([
    { topic: 'orders', end: 4, runs, withheld: [[2, 3]] },
    { topic: 'orders-plain', end: 4, runs },
  ]);
});

test('a response with no audited topic passes undecoded', () => {
  expect(fetchOf(new Tapped(), ['other'], []).passes!(Buffer.alloc(0))).toBe(true);
  expect(fetchOf(new Tapped(), ['other', 'orders'], []).passes!(Buffer.alloc(0))).toBe(false);
});

test.each([
  ['a response', responseOf({ orders: batch(0, 4) }).subarray(0, 30)],
  ['a record format', responseOf({ orders: batch(0, 4).fill(9, 16, 17) })],
])(
  '%s that the tap cannot read reaches the client, which is named as dropped',
  async (_, frame) => {
    const tap = new Tapped();
    const exchange = fetchOf(tap, ['orders'], []);
    expect(await exchange.respond!(frame, false)).toBe(frame);
    exchange.written!();
    expect(tap.flush()).toMatchObject({ dropped: ['app'], streams: [{ end: 0 }] });
  },
);
