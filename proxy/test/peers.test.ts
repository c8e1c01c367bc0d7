import { expect, test } from 'vitest';
import { Peers } from '../src/net/peers.ts';

const peers = new Peers(['10.0.0.0/8', ' fc00::/7']);

test.each([
  ['10.255.0.1', true],
  ['::ffff:10.0.0.1', true],
  ['fd12::1', true],
  ['127.0.0.1', true],
  ['::ffff:127.0.0.1', true],
  ['::1', true],
  ['11.0.0.1', false],
  ['::ffff:203.0.113.9', false],
  ['2001:db8::1', false],
])('the peer %s is let in: %s', (address, allowed) => {
  expect(peers.allows(address)).toBe(allowed);
});

test.each(['', '10.0.0.0', '10.0.0.0/33', 'fc00::/129', 'kafka/8'])('%j is no range', (range) => {
  expect(() => new Peers([range])).toThrow('is not a range');
});
