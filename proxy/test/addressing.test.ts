import { expect, test } from 'vitest';
import { apis, APIS_WITH_HOSTS, decodeResponse, encodeResponse } from '@kafka-gatekeeper/wire';
import { AddressMap } from '../src/addressing/address-map.ts';
import { formatBrokerIds, parseBrokerIds } from '../src/addressing/broker-ids.ts';
import { Directory } from '../src/addressing/directory.ts';
import { ADDRESS_CARRIERS, AddressRewriter } from '../src/addressing/rewrite.ts';
import { DECODED_APIS } from '../src/protocol/versions.ts';

const addressing = { brokerIds: [7, 1001, 1], advertisedPorts: 3 };

test('every response with a host in it is rewritten, or known to hold no broker', () => {
  const ofClients = [
    'ConsumerGroupDescribe',
    'DescribeGroups',
    'ShareGroupDescribe',
    'StreamsGroupDescribe',
    'StreamsGroupHeartbeat',
  ];
  const ofAcls = ['DeleteAcls', 'DescribeAcls'];
  const ofControllers = [
    'BeginQuorumEpoch',
    'DescribeQuorum',
    'EndQuorumEpoch',
    'FetchSnapshot',
    'UpdateRaftVoter',
    'Vote',
  ];
  const rewritten = [...ADDRESS_CARRIERS.values()].map(({ api }) => api.name);
  expect(new Set([...rewritten, ...ofClients, ...ofAcls, ...ofControllers])).toEqual(
    new Set(APIS_WITH_HOSTS),
  );
  expect([...ADDRESS_CARRIERS.keys()].filter((key) => !DECODED_APIS.has(key))).toEqual([]);
});

test.each([...ADDRESS_CARRIERS.values()].map(({ api, from }) => [api.name, api, from]))(
  'no version of %s lets a real address through, with a port or without',
  (_name, api, from) => {
    const directory = new Directory({ seeds: [], ask: async () => undefined, brokersChanged() {} });
    const rewriter = new AddressRewriter(
      new AddressMap(9000, addressing),
      directory,
      '::ffff:10.0.0.9',
    );
    for (let version = api.minVersion; version <= api.maxVersion; version++) {
      for (const id of [1001, 5]) {
        const node = { nodeId: id, brokerId: id, host: 'real-broker', port: 9092 };
        const draft = { ...node, brokers: [node], coordinators: [node], nodeEndpoints: [node] };
        const frame = encodeResponse(api, { version, correlationId: 1 }, draft);
        const answer = rewriter.exchange(api.key, version).respond?.(frame, true) ?? frame;
        expect(frame.includes('real-broker')).toBe(version >= from);
        expect(answer.includes('real-broker')).toBe(false);
        expect(answer.includes('10.0.0.9')).toBe(version >= from && id === 1001);
      }
    }
    expect(directory.addressOf(1001)).toEqual({ host: 'real-broker', port: 9092 });
  },
);

test('a Produce response passes undecoded only if it is whole and has no endpoints', () => {
  const { Produce } = apis;
  const header = { version: 11, correlationId: 1 };
  const rewriter = new AddressRewriter(new AddressMap(9000, addressing), undefined, '');
  const { passes } = rewriter.exchange(Produce.key, header.version);
  const plain = encodeResponse(Produce, header, {});
  expect(passes(plain)).toBe(true);
  expect(passes(plain.subarray(0, -1))).toBe(false);
  for (const rack of [null, '', 'a']) {
    for (const port of [1, 256, 9092]) {
      const nodeEndpoints = [{ nodeId: 0, host: '', port, rack }];
      expect(passes(encodeResponse(Produce, header, { nodeEndpoints }))).toBe(false);
    }
  }
});

test("a coordinator's error entry is left alone", () => {
  const rewriter = new AddressRewriter(new AddressMap(9000, addressing), undefined, '');
  const coordinators = [
    { key: 'g', nodeId: -1, host: '', port: -1, errorCode: 30, errorMessage: null },
  ];
  const frame = encodeResponse(
    apis.FindCoordinator,
    { version: 4, correlationId: 1 },
    { coordinators },
  );
  const answer = rewriter.exchange(apis.FindCoordinator.key, 4).respond(frame, true);
  expect(decodeResponse(apis.FindCoordinator, 4, answer).coordinators).toEqual(coordinators);
});

test('ports follow the order of the ids, both ways', () => {
  const map = new AddressMap(9000, { ...addressing, advertise: 'gateway' });
  expect([7, 1001, 1].map((id) => map.addressOf(id, '').port)).toEqual([9001, 9002, 9003]);
  expect([9000, 9001, 9003, 9004].map((port) => map.routeOf(port))).toEqual([
    'bootstrap',
    7,
    1,
    undefined,
  ]);
});

test('with SNI, only names directly under the domain have a route', () => {
  const map = new AddressMap(9000, addressing, 'Kafka.example');
  expect(map.addressOf(42, '')).toEqual({ host: 'broker-42.kafka.example', port: 9000 });
  const names = [
    'BOOTSTRAP.kafka.example',
    'broker-42.kafka.example',
    'broker-42.kafka.example.org',
    'kafka.example',
    undefined,
  ];
  expect(names.map((name) => map.routeOf(9000, name))).toEqual([
    'bootstrap',
    42,
    undefined,
    undefined,
    undefined,
  ]);
});

test('a list of broker ids keeps its order, and a bad one says why', () => {
  expect(parseBrokerIds('1001, 1-3,7')).toEqual([1001, 1, 2, 3, 7]);
  expect(formatBrokerIds([1001, 1, 2, 3, 7])).toBe('1001,1-3,7');
  expect(parseBrokerIds('1-1024')).toHaveLength(1024);
  expect(() => parseBrokerIds('0-2000000000')).toThrow('the limit is 1024 ids');
  expect(() => parseBrokerIds('1-3,2')).toThrow('broker id 2 is listed twice');
  expect(() => parseBrokerIds('3-1')).toThrow('"3-1" is not a broker id');
});
