import { ErrorCode } from '@kafka-gatekeeper/wire';
import { describe, expect, test } from 'vitest';
import { Tapped, type TappedClient } from './tapped.ts';

function positionsOf(tap: Tapped): string[] {
  return tap
    .flush()
    .positions.map(({ event, member = 'nobody', offset }) => `${event} ${member} ${offset}`);
}

const billing = { groupId: 'billing' };

describe('a lookup', () => {
  test.each<[string, (client: TappedClient) => void]>([
    [
      'JoinGroup',
      ({ connection }) =>
        connection.joinGroup('app', billing).answered({ errorCode: 0, memberId: 'm' }),
    ],
    ['a heartbeat', (client) => client.heartbeat('billing', 'm')],
    [
      'a heartbeat during a rebalance',
      (client) => client.heartbeat('billing', 'm', ErrorCode.REBALANCE_IN_PROGRESS),
    ],
    [
      'a heartbeat whose answer gives the id',
      ({ connection }) =>
        connection
          .groupHeartbeat('app', { ...billing, memberId: '', memberEpoch: 0 })
          .answered({ errorCode: 0, memberId: 'm' }),
    ],
  ])('carries the member that %s showed', (_, join) => {
    const tap = new Tapped();
    const client = tap.connect();
    join(client);
    client.lookUp('billing', { 0: -1 });
    expect(positionsOf(tap)).toEqual(['lookup m -1']);
  });

  test('carries the member that it names', () => {
    const tap = new Tapped();
    tap.connect().lookUp('billing', { 0: 5 }, { memberId: 'm' });
    expect(positionsOf(tap)).toEqual(['lookup m 5']);
  });

  test('waits, with its own tick, for a member that joined on another connection', () => {
    const tap = new Tapped();
    const client = tap.connect();
    client.lookUp('billing', { 0: 5 });
    expect(positionsOf(tap)).toEqual([]);
    client.heartbeat('billing', 'm');
    expect(tap.flush().positions).toMatchObject([{ event: 'lookup', member: 'm', tick: 1 }]);
    expect(tap.core.entries.held).toBe(0);
  });

  test('is not given to a member that the coordinator no longer knows', () => {
    const tap = new Tapped();
    const client = tap.connect();
    client.heartbeat('billing', 'old');
    client.heartbeat('billing', 'old', ErrorCode.UNKNOWN_MEMBER_ID);
    client.lookUp('billing', { 0: 5 });
    client.heartbeat('billing', 'new');
    expect(positionsOf(tap)).toEqual(['lookup new 5']);
  });

  test("by an admin tool is reported with the tool's reset", () => {
    const tap = new Tapped();
    const admin = tap.connect();
    admin.lookUp('billing', { 0: 5 });
    admin.lookUp('other', { 0: 6 });
    admin.commit('billing', '', { 0: 50 });
    expect(positionsOf(tap)).toEqual(['lookup nobody 5', 'commit nobody 50']);
  });

  test('for stable offsets is reported at once, and again if a member turns up', () => {
    const tap = new Tapped();
    const [member, manual] = [tap.connect(), tap.connect()];
    member.lookUp('billing', { 0: 5 }, { requireStable: true });
    manual.lookUp('flink', { 0: 7 }, { requireStable: true });
    manual.lookUp('second', { 0: 8 }, { requireStable: true });
    expect(positionsOf(tap)).toEqual(['lookup nobody 5', 'lookup nobody 7']);
    member.heartbeat('billing', 'm');
    manual.commit('flink', '', { 0: 9 });
    expect(positionsOf(tap)).toEqual(['lookup m 5', 'commit nobody 9']);
  });

  test('that is asked again before its answer counts once, unless the answers differ', () => {
    const tap = new Tapped();
    const client = tap.connect();
    client.heartbeat('billing', 'm');
    const answers = [5, 5, 6].map((offset) => client.askForOffsets('billing', { 0: offset }));
    for (const answer of answers) answer();
    client.heartbeat('billing', 'm');
    client.lookUp('billing', { 0: 6 });
    expect(positionsOf(tap)).toEqual(['lookup m 5', 'lookup m 6', 'lookup m 6']);
  });

  test('that is asked again straight after its answer counts once', () => {
    const tap = new Tapped();
    const client = tap.connect();
    client.heartbeat('billing', 'm');
    for (let asked = 0; asked < 3; asked++) client.lookUp('billing', { 0: 5, 1: -1 });
    expect(positionsOf(tap)).toEqual(['lookup m 5', 'lookup m -1']);
  });

  test.each<[string, (client: TappedClient) => void, boolean]>([
    ['a commit', (client) => client.commit('billing', 'm', { 0: -1 }), false],
    ['a rebalance', (it) => it.heartbeat('billing', 'm', ErrorCode.REBALANCE_IN_PROGRESS), false],
    ['what may have been an aborted transaction', () => {}, true],
  ])('counts again after %s', (_, between, requireStable) => {
    const tap = new Tapped();
    const client = tap.connect();
    client.heartbeat('billing', 'm');
    client.lookUp('billing', { 0: 5 }, { requireStable });
    between(client);
    client.lookUp('billing', { 0: 5 }, { requireStable });
    expect(positionsOf(tap)).toEqual(['lookup m 5', 'lookup m 5']);
  });

  test('is read from the fields that versions below 8 have', () => {
    const tap = new Tapped();
    const client = tap.connect();
    client.heartbeat('billing', 'm');
    const partitions = [{ partitionIndex: 0, committedOffset: 5n, errorCode: 0 }];
    client.connection
      .offsetFetch('app', { ...billing, requireStable: false, groups: [] }, 7)
      .answered({ errorCode: 0, topics: [{ name: 'orders', partitions }], groups: [] });
    expect(positionsOf(tap)).toEqual(['lookup m 5']);
  });
});

describe('commits', () => {
  function committed(steps: (number | ((client: TappedClient, tap: Tapped) => void))[]): number[] {
    const tap = new Tapped();
    const client = tap.connect();
    for (const step of steps) {
      if (typeof step === 'number') client.commit('billing', 'm', { 0: step });
      else step(client, tap);
    }
    return tap.flush().positions.map(({ offset }) => offset);
  }

  test('that are refused or negative are left out', () => {
    expect(
      committed([(it) => it.commit('billing', 'm', { 0: 5 }, ErrorCode.NOT_COORDINATOR), -1, -2]),
    ).toEqual([]);
  });

  test('that rise keep the first and the last two', () => {
    expect(committed([1, 2, 3, 4, 5, 6, 6, 6])).toEqual([1, 5, 6]);
  });

  test("are not thinned across a fall, a lookup, another's commit or a seek", () => {
    expect(committed([1, 2, 3, 4, 2, 5, 6, 7])).toEqual([1, 3, 4, 2, 6, 7]);
    const around = (step) => committed([1, 2, 3, step, 4, 5, 6]);
    expect(around((_, tap) => tap.connect().lookUp('billing', { 0: 3 }))).toEqual([
      1, 2, 3, 4, 5, 6,
    ]);
    expect(around((_, tap) => tap.connect().commit('billing', '', { 0: 3 }))).toEqual([
      1, 2, 3, 3, 4, 5, 6,
    ]);
    expect(around((_, tap) => tap.connect().ask({ 0: 4 }))).toEqual([1, 2, 3, 4, 5, 6]);
    expect(around((_, tap) => tap.connect('stranger').ask({ 0: 4 }))).toEqual([1, 5, 6]);
  });

  test('in transactions keep 64', () => {
    const steps = Array.from(
      { length: 100 },
      (_, offset) => (client) => client.commitInTransaction('billing', 'm', { 0: offset }),
    );
    expect(committed(steps)).toEqual([0, ...Array.from({ length: 63 }, (_, at) => 37 + at)]);
  });

  test('count when the answer comes after the client has closed, and after a flush', () => {
    const tap = new Tapped();
    const { connection } = tap.connect();
    const topics = [
      { name: 'orders', partitions: [{ partitionIndex: 0, committedOffset: 5n, errorCode: 0 }] },
    ];
    const exchange = connection.offsetCommit('app', { ...billing, memberId: 'm', topics })!;
    connection.close();
    tap.flush();
    exchange.answered({ topics });
    expect(tap.flush()).toMatchObject({
      positions: [{ event: 'commit', member: 'm', offset: 5 }],
      dropped: [],
    });
    expect(tap.core.entries.used).toBe(0);
  });
});

test('a leave that is answered after the close, and after a flush, clouds nobody', () => {
  const tap = new Tapped();
  const client = tap.connect();
  client.commit('billing', 'm', { 0: 5 });
  const exchange = client.connection.leaveGroup('app', { ...billing, memberId: 'm', members: [] });
  client.connection.close();
  tap.flush();
  exchange.answered({});
  expect(tap.flush().dropped).toEqual([]);
});

test('the report says where commits or lookups were left out', () => {
  const tap = new Tapped();
  const client = tap.connect();
  client.lookUp('billing', { 0: -1 });
  client.lookUp('billing', { 0: 0 });
  for (const offset of [1, 2, 3, 4]) client.commit('billing', 'm', { 0: offset });
  expect(tap.flush().positions.map(({ offset, thinned }) => [offset, thinned])).toEqual([
    [0, true],
    [1, undefined],
    [3, true],
    [4, undefined],
  ]);
});

test.each<[string, (client: TappedClient) => void]>([
  [
    'LeaveGroup',
    ({ connection }) =>
      connection.leaveGroup('app', { ...billing, memberId: 'm', members: [] }).answered({}),
  ],
  [
    'LeaveGroup with a list',
    ({ connection }) =>
      connection
        .leaveGroup('app', { ...billing, memberId: '', members: [{ memberId: 'm' }] })
        .answered({}),
  ],
  [
    'a last heartbeat',
    ({ connection }) =>
      connection
        .groupHeartbeat('app', { ...billing, memberId: 'm', memberEpoch: -2 })
        .answered({ errorCode: 0, memberId: 'm' }),
  ],
])('%s leaves each partition that the member looked up or committed', (_, leave) => {
  const tap = new Tapped();
  const client = tap.connect();
  client.lookUp('billing', { 0: 5 });
  client.commit('billing', 'm', { 1: 6 });
  tap.flush();
  leave(client);
  expect(tap.flush().positions).toMatchObject(
    [0, 1].map((partition) => ({ event: 'leave', member: 'm', partition, offset: -1 })),
  );
  expect(tap.core.entries.used).toBe(0);
});
