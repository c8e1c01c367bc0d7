import { Attribute } from '@kafka-gatekeeper/wire';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { batch, Tapped, type TappedClient } from './tapped.ts';

const LIMITS = { perConnection: 30, perProxy: 50, heldPerConnection: 10, heldPerProxy: 15 };

const oneOf = fc.constantFrom;
const small = fc.nat(30);
const offset = fc.oneof(
  { weight: 4, arbitrary: small.map(BigInt) },
  { weight: 1, arbitrary: oneOf(-1n, -(2n ** 63n), 2n ** 53n - 2n, 2n ** 53n, 2n ** 63n - 1n) },
);
const partition = oneOf(0, 0, 0, 1, 2, -1, 2 ** 31 - 1);
const offsets = fc.array(fc.tuple(partition, offset), { maxLength: 4 }).map(Object.fromEntries);
const name = oneOf('a', 'a', 'b', '', '\u0000"\ud800', 'x'.repeat(300), 'y'.repeat(40_000));
const topic = oneOf(
  ...['orders', 'orders', 'absent', '#orders', '', 'z'.repeat(300)].map((it) => ({
    topic: it,
    topicId: '',
  })),
  ...['orders-id', 'unknown-id'].map((topicId) => ({ topic: '', topicId })),
);
const errorCode = oneOf(0, 0, 0, 0, 1, 3, 6, 25, 27);
const records = fc
  .array(
    fc.tuple(
      fc.oneof(small, small, oneOf(-5, 2 ** 45, 2 ** 53 - 20, 2 ** 62)),
      fc.integer({ min: 1, max: 12 }),
      oneOf(-1, 0, 1, 2),
      oneOf(0, 0, Attribute.control),
    ),
    { maxLength: 3 },
  )
  .map((batches) =>
    Buffer.concat(
      batches.map(([baseOffset, count, leaderEpoch, attributes]) =>
        batch(0, count, { baseOffset, leaderEpoch, attributes }),
      ),
    ),
  );
const answers = fc
  .array(fc.tuple(partition, fc.record({ errorCode, records })), { maxLength: 3 })
  .map(Object.fromEntries);

interface Turn {
  tap: Tapped;
  client: TappedClient;
  /** The connection's fetches that have no answer yet. */
  unanswered: ReturnType<TappedClient['ask']>[];
}

function step<Values extends unknown[]>(
  values: { [Index in keyof Values]: fc.Arbitrary<Values[Index]> },
  act: (turn: Turn, ...values: Values) => unknown,
) {
  return fc.tuple<Values>(...values).map((given) => (turn: Turn) => act(turn, ...given));
}

const ask = step(
  [offsets, oneOf(-1, 0, 1, 2), fc.array(partition, { maxLength: 1 })],
  (turn, asked, sessionEpoch, forget) =>
    turn.unanswered.push(turn.client.ask(asked, { sessionEpoch, forget })),
);
const answer = step([answers, fc.array(small)], (turn, given, withheld) =>
  turn.unanswered.shift()?.(given, withheld),
);
const commit = step([name, name, offsets, errorCode], ({ client }, ...given) =>
  client.commit(...given),
);
const anyStep = fc.oneof(
  ...[ask, answer, commit].map((arbitrary) => ({ arbitrary, weight: 2 })),
  step([topic], ({ client }, given) => (client.topic = given)),
  step([name, offsets, fc.boolean()], ({ client }, group, found, requireStable) =>
    client.lookUp(group, found, { requireStable }),
  ),
  step([name, name, offsets], ({ client }, ...given) => client.commitInTransaction(...given)),
  step([name, name, errorCode], ({ client }, ...given) => client.heartbeat(...given)),
  step([name, name], ({ client }, groupId, memberId) =>
    client.connection.leaveGroup('', { groupId, memberId, members: [] }).answered({}),
  ),
  step([offset, partition], ({ client }, base, at) =>
    client.produce(0, 12, { baseOffset: Number(base), partition: at }),
  ),
  step(
    [oneOf('close', 'miss', 'remake', 'unwatch', 'watch', 'flush', 'flush')],
    ({ tap, client }, event) => {
      if (event === 'close') client.connection.close();
      if (event === 'miss') client.connection.missed('');
      if (event === 'remake') tap.ids.set('orders', `${tap.ids.get('orders')}+`.slice(0, 30));
      if (event === 'unwatch') tap.core.watch([]);
      if (event === 'watch') tap.core.watch([{ topics: ['*'], grid: 4, intervalMs: 1000 }]);
      if (event === 'flush') flushAndCheck(tap);
    },
  ),
);

function flushAndCheck(tap: Tapped): void {
  const { streams, flush } = tap.flush(2);
  expect(flush.blind).toBeUndefined();
  for (const { begin, asked, end, runs = [], withheld = [] } of streams) {
    const hashed = runs.map((run) => [
      run.begin,
      run.parts.reduce((at, [size]) => at + size, run.begin),
    ]);
    const points = [asked, ...hashed.flat(), ...withheld.flat()];
    expect(points.filter((point) => point < begin || point > end)).toEqual([]);
  }
}

test('whatever crosses the wire, each report passes the schema and memory is bounded and given back', async () => {
  const steps = fc.array(fc.tuple(fc.nat(2), anyStep), { maxLength: 120, size: 'max' });
  await fc.assert(
    fc.property(fc.tuple(name, name, name), steps, (ids, chosen) => {
      const tap = new Tapped({ limits: LIMITS, grid: 8, topics: ['*'] });
      const turns = ids.map((id): Turn => ({
        tap,
        client: tap.connect(id, { software: id }),
        unanswered: [],
      }));
      for (const [index, act] of chosen) {
        act(turns[index]!);
        expect(tap.core.entries.used).toBeLessThanOrEqual(LIMITS.perProxy);
        expect(tap.core.entries.used).toBeGreaterThanOrEqual(0);
        expect(tap.core.entries.extras).toBeLessThanOrEqual(LIMITS.perProxy / 2);
        expect(tap.core.entries.held).toBeLessThanOrEqual(LIMITS.heldPerProxy);
      }
      for (const { client } of turns) client.connection.close();
      flushAndCheck(tap);
      expect(tap.core.entries).toMatchObject({ used: 0, extras: 0, held: 0 });
    }),
    // A case is a history of many requests.
    { numRuns: Math.max(200, fc.readConfigureGlobal().numRuns! / 50) },
  );
});
