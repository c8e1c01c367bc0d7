import { ErrorCode } from '@kafka-gatekeeper/wire';
import { expect, test } from 'vitest';
import { Tapped } from './tapped.ts';

const LATEST = -1n;
const EARLIEST = -2n;

function listedBy(tap: Tapped): number[] {
  return tap.flush().listings.map(({ offset }) => offset);
}

test("the log's end, and an offset by time, are reported once", () => {
  const tap = new Tapped();
  const client = tap.connect();
  client.listOffsets(LATEST, 40);
  client.listOffsets(1_700_000_000_000n, 25);
  expect(listedBy(tap)).toEqual([40, 25]);
  expect(listedBy(tap)).toEqual([]);
  expect(tap.core.entries.used).toBe(0);
});

test('a refusal, an answer with no offset, and a topic that is not audited are left out', () => {
  const tap = new Tapped();
  const client = tap.connect();
  client.listOffsets(LATEST, 40, ErrorCode.NOT_LEADER_OR_FOLLOWER);
  client.listOffsets(1_700_000_000_000n, -1);
  client.topic = { topic: 'clicks', topicId: '' };
  client.listOffsets(LATEST, 40);
  expect(listedBy(tap)).toEqual([]);
});

test("a connection that has asked for the log's start is not reported when it asks for its end", () => {
  const tap = new Tapped();
  const client = tap.connect();
  client.listOffsets(EARLIEST, 3);
  client.listOffsets(LATEST, 40);
  expect(tap.flush().listings).toMatchObject([{ offset: 3, earliest: true }]);
});

test('a request that names no partition hides no later listing', () => {
  const tap = new Tapped();
  const client = tap.connect();
  client.connection.listOffsets(client.id, { topics: [] })?.answered({ topics: [] });
  client.listOffsets(LATEST, 40);
  expect(listedBy(tap)).toEqual([40]);
});

test('a connection that only watches the log is reported 8 times, and again once it fetches', () => {
  const tap = new Tapped();
  const client = tap.connect();
  for (let end = 1; end <= 20; end++) client.listOffsets(LATEST, end);
  expect(listedBy(tap)).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
  client.read(20, 21);
  client.listOffsets(LATEST, 21);
  expect(listedBy(tap)).toEqual([21]);
});
