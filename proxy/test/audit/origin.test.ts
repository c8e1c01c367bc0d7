import { expect, test } from 'vitest';
import { advertisedAs, trueAddressOf } from '../../src/audit/origin.ts';

const origin = (advertise?: string, config = {}) => ({
  config: { listen: { host: '0.0.0.0', port: 9092 }, ...config },
  advertise,
  hostName: 'pod-7',
});

test('replicas behind one address are advertised alike, and sidecars apart', () => {
  expect(advertisedAs(origin('kafka.example.com'))).toBe('kafka.example.com:9092');
  expect(advertisedAs(origin(undefined, { sniDomain: 'example.com' }))).toBe(
    'bootstrap.example.com:9092',
  );
  expect(advertisedAs(origin('127.0.0.1'))).toBe('pod-7/127.0.0.1:9092');
  expect(advertisedAs(origin())).toBe('pod-7/:9092');
});

test("a sidecar's clients have its host's name, and others an address only when it is trusted", () => {
  for (const loopback of ['127.0.0.1', 'localhost', 'LocalHost', '::1']) {
    expect(trueAddressOf('127.0.0.1:5000', origin(loopback))).toBe('pod-7');
  }
  // A mesh delivers everybody's connections from loopback.
  expect(trueAddressOf('127.0.0.6:5000', origin())).toBeUndefined();
  expect(trueAddressOf('10.0.0.8:5000', origin('127.example.com'))).toBeUndefined();
  const trusting = origin('kafka.example.com', { trustClientAddresses: true });
  const peers = ['10.0.0.8:5000', '[::ffff:10.0.0.8]:5001', '[fe80::1%eth0]:5000'];
  expect(peers.map((peer) => trueAddressOf(peer, trusting))).toEqual([
    '10.0.0.8',
    '10.0.0.8',
    'fe80::1%eth0',
  ]);
});
