import { expect, test } from 'vitest';
import {
  type GatewayAddressing,
  bootstrapServer,
  isAddressPending,
  planAddressing,
} from '../src/plan/addressing.ts';
import { renderService } from '../src/render/service.ts';
import { configWith } from './samples.ts';

const config = configWith();
const FIRST = Array.from({ length: 16 }, (_, id) => id);
const proxy = (brokerIds: number[], discoveredBrokerIds: number[] = []) => ({
  revision: '',
  resources: [],
  brokerIds,
  advertisedPorts: 16,
  discoveredBrokerIds,
});
const next = (previous: GatewayAddressing | undefined, exposed: number[], proxies: any[]) =>
  planAddressing({ config, previous, service: renderService(config, exposed), proxies });

test('a new port is advertised only once the Service and every proxy have it', () => {
  const grown = [...FIRST, 1001];
  const found = next(next(undefined, [], []), FIRST, [proxy(FIRST, [1, 1001])]);
  expect(found).toMatchObject({ brokerIds: grown, advertisedPorts: 16 });
  expect(next(found, FIRST, [proxy(grown)]).advertisedPorts).toBe(16);
  expect(next(found, grown, [proxy(grown), proxy(FIRST)]).advertisedPorts).toBe(16);
  expect(next(found, grown, [proxy(grown), undefined]).advertisedPorts).toBe(16);

  const complete = next(found, grown, [proxy(grown), proxy(grown)]);
  expect(complete.advertisedPorts).toBe(17);
  expect(next(complete, grown, [undefined])).toEqual(complete);
});

test('ports never move: not for a lower id, a broker that left, or a lost ConfigMap', () => {
  const first = next(undefined, [], [proxy(FIRST, [1001])]);
  const second = next(first, first.brokerIds, [proxy(FIRST, [500])]);
  expect(second.brokerIds.slice(16)).toEqual([1001, 500]);
  expect(next(undefined, second.brokerIds, []).brokerIds).toEqual(second.brokerIds);
});

test('the list ends at the 256 ports that the chart keeps free', () => {
  const many = Array.from({ length: 300 }, (_, id) => id);
  expect(next(undefined, [], [proxy(FIRST, many)]).brokerIds).toEqual(many.slice(0, 256));
});

test.for<[string, object, object | undefined, string, boolean]>([
  ['a pending load balancer', {}, undefined, 'gk.home.svc.cluster.local:9092', true],
  ['an IP address', {}, { ip: '10.0.0.1' }, '10.0.0.1:9092', false],
  ['an IPv6 address', {}, { ip: 'fd00::1' }, '[fd00::1]:9092', false],
  ['a host name', {}, { hostname: 'lb.example.com' }, 'lb.example.com:9092', false],
  [
    'an override',
    { service: { advertisedHost: 'kafka.example.com' } },
    { ip: '10.0.0.1' },
    'kafka.example.com:9092',
    false,
  ],
  [
    'ClusterIP',
    { service: { type: 'ClusterIP', port: 19092 }, clusterDomain: 'corp' },
    undefined,
    'gk.home.svc.corp:19092',
    false,
  ],
  [
    'SNI',
    { tls: { sniDomain: 'k.example.com' } },
    undefined,
    'bootstrap.k.example.com:9092',
    false,
  ],
])('the address with %s', ([, values, ingress, expected, pending]) => {
  const config = configWith(values);
  const service = {
    metadata: { name: 'gk' },
    status: { loadBalancer: { ingress: ingress && [ingress] } },
  };
  const addressing = planAddressing({ config, previous: undefined, service, proxies: [] });
  expect([bootstrapServer(config, addressing), isAddressPending(config, service)]).toEqual([
    expected,
    pending,
  ]);
});
