/** Consumers as they really are, with every proxy reporting. */
import { describe, expect, test } from 'vitest';
import { PLACE } from './log.ts';
import { Script } from './script.ts';

const SKIPPED = '0-10 complete, 10-20 skipped seek, 20-30 complete';

test('records are complete once committed, and pending while they are only sent', () => {
  const script = new Script().produce(30);
  script.consumer().lookUp().read(0, 30).commit(20);
  expect(script.rounds(3).view()!.ranges).toEqual([
    { begin: 0, end: 20, verdict: 'complete' },
    { begin: 20, end: 30, verdict: 'pending' },
  ]);
});

test('a member carries on through a new connection to another proxy', () => {
  const script = new Script({}, ['a', 'b']).produce(30);
  script.consumer().lookUp().read(0, 10).reconnect('b').read(10, 30).commit(30);
  expect(script.rounds().verdicts()).toBe('0-30 complete');
});

test("what a crashed member had prefetched does not justify the next one's seek", () => {
  const script = new Script().produce(30);
  script.consumer({ id: 'first' }).lookUp().read(0, 30).commit(10).crash();
  script.consumer({ id: 'second' }).lookUp().read(20, 30).commit(30);
  expect(script.rounds().verdicts()).toBe(SKIPPED);
});

test('what a member had prefetched before it jumped is unverifiable, and the rest is skipped', () => {
  const script = new Script().produce(30);
  script.consumer().lookUp().read(0, 15).commit(10).read(20, 30).commit(30);
  expect(script.rounds().verdicts()).toBe(
    '0-10 complete, 10-15 unverifiable prefetch, 15-20 skipped seek, 20-30 complete',
  );
});

test('two groups with one client id that both read everything need no telling apart', () => {
  const script = new Script().produce(30);
  const members = ['warehouse', 'archive'].map((group) => script.consumer({ group }).lookUp());
  for (const member of members) member.read(0, 30);
  for (const member of members) member.commit(30);
  script.rounds();
  expect([script.verdicts(), script.verdicts('archive')]).toEqual(Array(2).fill('0-30 complete'));
});

test('one stream does not prove two groups with one client id', () => {
  const script = new Script().produce(30);
  const members = ['warehouse', 'archive'].map((group) => script.consumer({ group }).lookUp(0));
  members[0]!.read(0, 30);
  for (const member of members) member.commit(30);
  script.rounds();
  expect([script.verdicts(), script.verdicts('archive')]).toEqual(
    Array(2).fill('0-30 unverifiable ambiguous-client'),
  );
});

test.for([
  ['required', ['warehouse'], '0-50 skipped seek, 50-60 complete'],
  ['not required', [], '50-60 complete'],
] as const)('a group that is %s starts at the end of the log', ([, groups, verdicts]) => {
  const script = new Script({ groups: [...groups] }).produce(50).rounds();
  const app = script.consumer().lookUp().read(50, 50);
  script.produce(60);
  app.read(50, 60).commit(60);
  expect(script.rounds().verdicts()).toBe(verdicts);
});

test('a group owes from its first record, though the log reader sees its offset first', () => {
  const script = new Script().produce(30);
  script.committed.set('warehouse', 30);
  script.look();
  script.consumer().lookUp(-1).read(0, 10).commit(10).read(20, 30).commit(30);
  expect(script.rounds().verdicts()).toBe(SKIPPED);
});

test("a new group that starts at the log's end owes nothing before it", () => {
  const script = new Script().produce(20).rounds();
  const app = script.consumer().lookUp().askFor('end');
  script.produce(30);
  app.read(20, 30).commit(30);
  expect(script.rounds().verdicts()).toBe('20-30 complete');
});

test("a group with no offset that is sent to the log's end twice may have dropped what lay between", () => {
  const script = new Script().produce(10).rounds();
  const app = script.consumer().lookUp().askFor('end');
  script.produce(20);
  app.read(10, 20).lookUp().askFor('end');
  script.produce(30);
  app.read(20, 30).commit(30);
  expect(script.rounds().verdicts()).toBe('10-20 unverifiable prefetch, 20-30 complete');
});

test('Streams measures its lag, looks up twice and deletes what it has read, and is complete', () => {
  const script = new Script().produce(10);
  const app = script.consumer().lookUp().askFor('end').lookUp().askFor('start');
  app.read(0, 10).commit(10);
  script.log.start = 10;
  expect(script.rounds().verdicts()).toBe('0-10 complete');
});

test('a seek in kafkajs, which commits its target before it fetches there, is a seek', () => {
  const script = new Script().produce(30);
  script.consumer().lookUp().read(0, 10).commit(10).commit(20).read(20, 30).commit(30);
  expect(script.rounds().verdicts()).toBe(SKIPPED);
});

test('fetches count for a client that names its software on one connection only', () => {
  const script = new Script().produce(20);
  const app = script.consumer({ software: 'kgo' }).lookUp();
  app.client.software = undefined;
  app.read(0, 10);
  app.client.software = 'kgo';
  app.commit(10);
  script.consumer({ software: 'librdkafka', isMember: false }).read(10, 20);
  app.commit(20);
  expect(script.rounds().verdicts()).toBe('0-10 complete, 10-20 skipped seek');
});

test('a consumer that assigns itself the partition is judged by its own streams', () => {
  const script = new Script().produce(30);
  script.consumer({ isMember: false }).lookUp().read(0, 10).commit(10).read(20, 30).commit(30);
  expect(script.rounds().verdicts()).toBe(SKIPPED);
});

test('a client that only looks offsets up changes no verdict', () => {
  const script = new Script().produce(30);
  const app = script.consumer().lookUp().read(0, 10).commit(10);
  script.consumer({ isMember: false }).lookUp();
  app.read(10, 30).commit(30);
  expect(script.rounds().verdicts()).toBe('0-30 complete');
});

test('the offsets of a transaction count only once it has committed', () => {
  const script = new Script().produce(30);
  const app = script.consumer().lookUp().read(0, 30).transact(10, 'commits');
  expect(script.rounds().verdicts()).toBe('0-10 complete');
  app.transact(30, 'aborts');
  expect(script.rounds().verdicts()).toBe('0-10 complete');
  app.lookUp().read(10, 30).transact(20, 'commits');
  expect(script.rounds().verdicts()).toBe('0-20 complete');
  expect(script.everRaised()).toEqual([]);
});

test('a transaction that commits past records which were never sent skips them', () => {
  const script = new Script().produce(30);
  const app = script.consumer().lookUp().read(0, 10).transact(10, 'commits');
  script.rounds();
  app.read(20, 30).transact(30, 'commits');
  expect(script.rounds().verdicts()).toBe(SKIPPED);
});

test('the quarantined records in a range are counted', () => {
  const script = new Script().produce(30, { conditional: true });
  const app = script.consumer().lookUp();
  app.read(0, 30, { withheld: [[12, 15]] }).commit(30);
  expect(script.rounds().view()).toMatchObject({
    withheld: 3,
    ranges: [{ begin: 0, end: 30, verdict: 'complete', withheld: 3 }],
  });
});

test('a required group that leaves records uncommitted is stalled until it commits them', () => {
  const script = new Script({ groups: ['warehouse'], deadline_ms: 30_000 }).produce(30);
  const app = script.consumer().lookUp().read(0, 30).commit(10);
  expect(script.rounds(5).findings()).toEqual([]);
  expect(script.rounds(5).findings()).toEqual(['warehouse 10-30 stalled deadline']);
  app.commit(30);
  expect(script.rounds().findings()).toEqual([]);
});

describe('a driver that commits what its executors fetch', () => {
  function drive(script: Script, isMember = true) {
    script.produce(30);
    const driver = script.consumer({ id: 'driver', isMember }).lookUp(0);
    script.consumer({ id: 'executor-1', isMember: false }).read(0, 10);
    script.consumer({ id: 'executor-2', isMember: false }).read(20, 30);
    driver.commit(10).commit(30);
    return script.rounds();
  }
  const fetchedBy = (...clients: string[]) => ({ fetched_by: [{ group: 'ware*', clients }] });

  test('has no finding for what they were sent', () => {
    expect(drive(new Script()).verdicts()).toBe(
      '0-10 unverifiable other-fetchers, 10-20 skipped seek, 20-30 unverifiable other-fetchers',
    );
  });

  test.for([true, false])('is judged by the clients that the policy names (member: %s)', (is) => {
    expect(drive(new Script(fetchedBy('executor-*')), is).verdicts()).toBe(
      `0-10 complete, 10-20 skipped ${is ? 'seek' : 'reset'}, 20-30 complete`,
    );
  });

  test.for([true, false])('is unverifiable if the policy names no client (member: %s)', (is) => {
    const script = drive(new Script(fetchedBy()), is);
    expect(script.verdicts()).toBe('0-30 unverifiable other-fetchers');
    expect(script.everRaised()).toEqual([]);
  });
});

describe('a group that the policy ignores', () => {
  function mirrored(script: Script) {
    script.produce(30).reset(10, { group: 'mirror-eu' });
    script.rounds().reset(30, { group: 'mirror-eu' });
    return script.rounds();
  }

  test('is not listed, and makes no finding', () => {
    const script = mirrored(new Script({ ignored_groups: ['mirror-*'] }));
    expect([script.view('mirror-eu'), script.everRaised()]).toEqual([undefined, []]);
  });

  test('loses the findings that it had', () => {
    const script = mirrored(new Script());
    expect(script.findings()).toEqual(['mirror-eu 10-30 skipped reset']);
    script.policy.ignored_groups = ['mirror-*'];
    expect(script.rounds().everRaised()).toMatchObject([{ state: 'resolved' }]);
  });

  test('is audited all the same if it is required', () => {
    const script = mirrored(new Script({ ignored_groups: ['*'], groups: ['mirror-eu'] }));
    expect(script.verdicts('mirror-eu')).toBe('0-30 skipped reset');
  });
});

describe('what the wire cannot show', () => {
  test('an application that jumps inside its own buffer is complete, until it reports itself', () => {
    const script = new Script().produce(30);
    script.consumer().lookUp().read(0, 30).commit(30);
    expect(script.rounds().verdicts()).toBe('0-30 complete');
    script.interval('library', 0, 10, { group: 'warehouse' });
    script.interval('library', 20, 30, { group: 'warehouse', skipped_from: 10 });
    expect(script.rounds().verdicts()).toBe(SKIPPED);
    expect(script.everRaised()).toMatchObject([{ begin: 10, end: 20, tier: 'application' }]);
  });

  test('a reader with no group stands in for a committer with its identity and no member', () => {
    const script = new Script().produce(30);
    const committer = script.consumer({ isMember: false }).lookUp(0);
    script.consumer({ isMember: false }).read(0, 30);
    committer.commit(30);
    expect(script.rounds().verdicts()).toBe('0-30 complete');
  });
});

test.for([0, 300_000, -300_000])(
  'an application around the gateway owes from its first record, with its clock %i ms ahead',
  (skewMs) => {
    const script = new Script().produce(30);
    script.skews.set('library', skewMs);
    script.committed.set('warehouse', 30);
    script.look();
    script.interval('library', 0, 10, { group: 'warehouse' });
    script.interval('library', 20, 30, { group: 'warehouse', skipped_from: 10 });
    expect(script.rounds().verdicts()).toBe(SKIPPED);
  },
);

describe('a proxy of version 1', () => {
  function position(script: Script, event: 'resume' | 'commit', ...offsets: number[]) {
    const who = { client: 'app', group: 'warehouse' };
    script.send('a', { kind: 'position', ...PLACE, event, ...who, offsets });
  }

  test('proves nothing, but its gaps are named', () => {
    const script = new Script().produce(30);
    position(script, 'resume', 0);
    script.interval('a', 0, 10);
    script.interval('a', 20, 30);
    position(script, 'commit', 30);
    script.committed.set('warehouse', 30);
    expect(script.rounds().verdicts()).toBe(
      '0-10 complete earlier-method, 10-20 skipped seek, 20-30 complete earlier-method',
    );
  });

  test("reports kafkajs's reset markers, which are no positions", () => {
    const script = new Script().produce(100);
    position(script, 'commit', -2, 50, -1);
    expect(script.rounds().verdicts()).toBe('');
    expect(script.view()!.committed).toBe(50);
  });
});

test('a member that goes back for a skip, and commits where it began, has received it', () => {
  const script = new Script({}, ['a', 'b']).produce(30);
  script.consumer().lookUp().read(0, 10).commit(10).read(20, 30).commit(30).close();
  expect(script.rounds().verdicts()).toContain('10-20 skipped seek');
  script.consumer().lookUp().reconnect('b').read(10, 30).commit(30).close();
  expect(script.rounds().verdicts()).toBe('0-30 complete');
});

test('a seek back on a new connection is proved, though another group has the client id', () => {
  const script = new Script().produce(120);
  const steady = script.consumer({ group: 'steady' }).lookUp();
  const app = script.consumer().lookUp();
  steady.read(0, 10).commit(10);
  app.read(0, 10).commit(10);
  script.rounds(1);
  steady.read(10, 60).commit(60).read(60, 120).commit(120);
  script.rounds(2);
  app.read(100, 120).commit(120);
  script.rounds(2).produce(130);
  app.reconnect().read(110, 130).commit(130);
  steady.read(120, 130).commit(130);
  expect(script.rounds(20).verdicts()).toContain('100-130 complete');
});

test("a later member's seek back leaves alone what the first one has proved", () => {
  const script = new Script().produce(30);
  script.consumer().lookUp().read(0, 10).commit(10).close();
  script.rounds(1);
  script.consumer().lookUp().read(20, 30).commit(30).close();
  script.rounds(2);
  script.consumer().lookUp().read(10, 30).commit(30).close();
  expect(script.rounds(40).verdicts()).toBe('0-30 complete');
});
