/** What packages/kafka reads about a real cluster's brokers and groups. */
import { expect, test } from 'vitest';
import {
  brokerStorage,
  committedOffsets,
  groupMembers,
  listGroups,
  ongoingReassignments,
  registeredBrokers,
  TopicWriter,
} from '@kafka-gatekeeper/kafka';
import { OffsetFetch } from '@kafka-gatekeeper/wire';
import { freshTopic, openConsumer, sharedBootstrap, uniqueName, wireClient } from '../src/index.ts';

const RECORDS = ['a', 'b', 'c'].map((value) => ({ value: Buffer.from(value) }));

test('the brokers are listed with their addresses, and each knows the size of its replicas', async () => {
  using kafka = wireClient(sharedBootstrap());
  const topic = await freshTopic(sharedBootstrap(), 'sizes', { replicas: [[2]] });
  await new TopicWriter(kafka, topic).write(RECORDS);

  const addresses = (await registeredBrokers(kafka)).map(({ address }) => address);
  expect(addresses.sort()).toEqual(sharedBootstrap().split(',').sort());
  expect((await brokerStorage(kafka, 2)).sizes.get(`${topic}-0`)).toBeGreaterThan(0);
  expect((await brokerStorage(kafka, 1)).sizes.has(`${topic}-0`)).toBe(false);
  expect((await ongoingReassignments(kafka)).has(`${topic}-0`)).toBe(false);
});

test("a group's coordinator gives its state, its members and its committed offsets", async () => {
  const bootstrap = sharedBootstrap();
  using kafka = wireClient(bootstrap);
  const topic = await freshTopic(bootstrap, 'lag');
  const group = uniqueName('readers');
  await new TopicWriter(kafka, topic).write(RECORDS);
  await using consumer = await openConsumer('kafkajs', { bootstrap, topics: [topic], group });
  await consumer.read(3);
  await consumer.commit();

  const nodeId = await kafka.coordinator(group);
  const listed = (await listGroups(kafka, nodeId)).find((each) => each.group === group)!;
  expect(listed).toEqual({ group, state: 'Stable', type: 'classic', protocolType: 'consumer' });
  expect(await groupMembers(kafka, nodeId, listed)).toMatchObject([{ host: '127.0.0.1' }]);
  const expected = [[group, [{ topic, partition: 0, committed: 3 }]]];
  expect(await Array.fromAsync(committedOffsets(kafka, nodeId, [group]))).toEqual(expected);

  // Before Kafka 3.0 a broker stops at version 7 of OffsetFetch, which takes one group at a time.
  const connection = await kafka.connection(nodeId);
  const versionOf = connection.versionOf.bind(connection);
  connection.versionOf = (api, options) =>
    versionOf(api, api === OffsetFetch ? { ...options, maxVersion: 7 } : options);
  expect(await Array.fromAsync(committedOffsets(kafka, nodeId, [group]))).toEqual(expected);
});
