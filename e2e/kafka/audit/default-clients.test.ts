/**
 * Applications on their libraries' default settings, held to the oracle offset by offset. Each
 * library has two groups on every topic: one that something happens to, and a steady one beside it.
 * But for Java, the two have the same client id.
 */
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import {
  ABILITIES,
  MAIN_CLIENTS,
  sharedBootstrap,
  uniqueName,
  waitFor,
  type ProxyProcess,
} from '../../src/index.ts';
import { each, openScene, type Gateway, type Group } from './scene.ts';
import { AuditStack, quickPolicy } from './stack.ts';

/** No library prefetches this many of a scene's records. librdkafka stops at 100,000 and one fetch. */
const BEYOND_PREFETCH = 115_000;

const SETUPS = [
  { where: 'one host', balanced: false, protocol: 'classic' },
  { where: 'a balancer', balanced: true, protocol: 'classic' },
  { where: 'a balancer, with KIP-848', balanced: true, protocol: 'consumer' },
] as const;

type Setup = (typeof SETUPS)[number];

/** It audits only the topics whose names begin with `base`, so that no gateway works for another. */
interface OwnGateway extends Gateway {
  base: string;
  proxies: ProxyProcess[];
}

async function startGateway(balanced: boolean): Promise<OwnGateway> {
  const base = uniqueName('defaults');
  const stack = new AuditStack(sharedBootstrap(), [quickPolicy('all', { topics: [`${base}*`] })]);
  const one = async () => {
    const proxy = await stack.proxy();
    return { bootstrap: proxy.bootstrap, proxies: [proxy] };
  };
  const [auditor, front] = await Promise.all([
    stack.auditor(),
    balanced ? stack.replicas() : one(),
  ]);
  return { base, stack, auditor, ...front };
}

let gateways: OwnGateway[];
const finished: Awaited<ReturnType<typeof openScene>>[] = [];

beforeAll(async () => {
  gateways = await each([false, true], startGateway);
});

afterAll(() => each(gateways, ({ stack }) => stack[Symbol.asyncDispose]()));

async function cast(setup: Setup, name: string, { partitions = 1, gateway = shared(setup) } = {}) {
  const { protocol } = setup;
  const scene = await openScene(gateway, `${gateway.base}-${name}`, partitions);
  const clients = MAIN_CLIENTS.filter((client) => ABILITIES[client].protocols.includes(protocol));
  const subjects = clients.map((client) => scene.group(client, 'subject', { protocol }));
  const steady = clients.map((client) => scene.group(client, 'steady', { protocol }));
  await each(steady, (group) => group.follow());

  /** Lets every group finish, and asks the oracle while they run and after they have left. */
  async function judge() {
    await each(scene.groups, (group) => group.catchUp());
    await scene.expectAudited();
    await each(scene.groups, (group) => group.stop());
    if (gateway === shared(setup)) finished.push(scene);
  }
  const dispose = () => scene[Symbol.asyncDispose]();
  return { scene, subjects, steady, judge, [Symbol.asyncDispose]: dispose };
}

function shared({ balanced }: Setup): OwnGateway {
  return gateways[Number(balanced)]!;
}

/** Nothing on the wire says which of two groups with one client id has made a seek. */
function excuseSharedIds(groups: Group[], begin: number, end: number) {
  for (const { client, truth } of groups) {
    if (client !== 'java') truth.excuses.push({ begin, end, reasons: ['ambiguous-client'] });
  }
}

describe.concurrent('with default settings', { timeout: 400_000 }, () => {
  // First, since a dead member keeps its partitions for a session timeout.
  test.for(SETUPS)('a crash loses nothing, from $where', async (setup) => {
    await using play = await cast(setup, 'crash');
    const { scene, subjects } = play;
    await scene.produce(300);
    const doomed = await each(subjects, (group) => group.follow({ alone: true }));
    await each(subjects, (group) => group.catchUp());
    await each(doomed, (application) => application.pause());
    await scene.produce(2000);
    await each(doomed, async (application) => {
      await application.take(137);
      await application.crash();
    });
    await each(subjects, (group) => group.follow());
    await play.judge();
  });

  test.for(SETUPS)(
    'a killed proxy clouds only what it had not reported, from $where',
    async (setup) => {
      const gateway = await startGateway(setup.balanced);
      await using stack = gateway.stack;
      await using play = await cast(setup, 'killed', { gateway });
      const { scene, subjects } = play;
      await each(subjects, (group) => group.follow());
      await scene.produce(300);
      await each(scene.groups, (group) => group.catchUp());
      await scene.expectAudited();

      await scene.produce(300);
      const [doomed] = gateway.proxies;
      await doomed!.kill();
      stack.own(await doomed!.replacement());
      await scene.produce(100);
      await each(scene.groups, (group) => group.catchUp());
      const clouded = { begin: 300, end: scene.end };
      for (const { truth } of scene.groups) {
        truth.excuses.push({ ...clouded, reasons: ['blind-window'] });
        truth.unhashed.push(clouded);
      }
      await scene.produce(300);
      await play.judge();
    },
  );

  test.for(SETUPS)('reading through rebalances is complete, from $where', async (setup) => {
    await using play = await cast(setup, 'rebalance', { partitions: 3 });
    const { scene, subjects } = play;
    const first = await each(subjects, (group) => group.follow());
    await scene.produceUntil('the first members to read', () => first.every((it) => it.handed));
    const second = await each(subjects, (group) => group.follow());
    await scene.produceUntil('the second members to read', () => second.every((it) => it.handed));
    await each(first, (application) => application.pause());
    await scene.produce(1000);
    await each(first, (application) => application.stop());
    await scene.produce(100);
    await play.judge();
  });

  test.for(SETUPS)(
    'a reset past what the last poll was sent is named, from $where',
    async (setup) => {
      await using play = await cast(setup, 'reset');
      const { scene, subjects } = play;
      await scene.produce(137);
      await each(subjects, (group) => group.readAll());
      await scene.produce(463);
      await each(subjects, async (group) => {
        await group.reset(411);
        await group.follow();
      });
      await play.judge();
      for (const { truth } of subjects) expect(truth.handed.size).toBe(600 - 274);
    },
  );

  test.for(SETUPS)('a reset within what was prefetched is named, from $where', async (setup) => {
    await using play = await cast(setup, 'prefetched');
    const { scene, subjects } = play;
    await scene.produce(100);
    const members = await each(subjects, (group) => group.follow());
    await each(subjects, (group) => group.catchUp());
    await each(members, (application) => application.pause());
    await scene.produce(2000);
    await each(members, (application) => application.take(37));
    await each(subjects, async (group) => {
      await group.reset(911);
      await group.follow();
    });
    await play.judge();
    for (const { truth } of subjects) expect(truth.handed.has(910)).toBe(false);
  });

  test.for(SETUPS)(
    'a reset back mends a skip, and reads twice harmlessly, from $where',
    async (setup) => {
      await using play = await cast(setup, 'back');
      const { scene, subjects } = play;
      await scene.produce(137);
      await each(subjects, (group) => group.readAll());
      await scene.produce(463);
      await each(subjects, (group) => group.reset(411));
      await scene.expectAudited();
      await each(subjects, async (group) => {
        await group.readAll();
        await group.reset(50);
        await group.follow();
      });
      await play.judge();
      const findings = await scene.gateway.auditor.findings(scene.topic);
      expect(findings.map(({ state }) => state)).toEqual(subjects.map(() => 'resolved'));
    },
  );

  test.for(SETUPS)('a seek before the first fetch is named, from $where', async (setup) => {
    await using play = await cast(setup, 'start-at');
    const { scene, subjects } = play;
    await scene.produce(137);
    await each(subjects, (group) => group.readAll());
    await scene.produce(463);
    await each(subjects, async (group) => {
      group.passOver({ begin: 137, end: 411, name: 'skipped seek' });
      await group.follow({ startAt: [{ topic: scene.topic, partition: 0, offset: 411 }] });
    });
    excuseSharedIds(scene.groups, 137, 411);
    await play.judge();
  });

  /** The subjects have committed 1000, hold prefetched records, and have far more to fetch. */
  async function fallBehind({ scene, subjects, steady }: Awaited<ReturnType<typeof cast>>) {
    await scene.produce(1000);
    const members = await each(subjects, (group) => group.follow());
    await each(subjects, (group) => group.catchUp());
    await each(members, (application) => application.pause());
    await scene.produce(BEYOND_PREFETCH + 6000);
    await each(members, (application) => application.take(137));
    await each(steady, (group) => group.catchUp());
    return members;
  }

  test.for(SETUPS)(
    'a seek while reading is named, and a seek back is harmless, from $where',
    async (setup) => {
      await using play = await cast(setup, 'seek');
      const { scene, subjects } = play;
      const members = await fallBehind(play);
      const seekTo = (offset: number) =>
        each(members, async (application) => {
          await application.seek({ topic: scene.topic, partition: 0, offset });
          application.follow();
        });
      await seekTo(120_000);
      for (const group of subjects) {
        group.passOver({ begin: 1000, end: 120_000, name: 'skipped seek' });
        // The wire does not show how much of its buffer the application took before the seek.
        group.truth.excuses.push({ begin: 1000, end: BEYOND_PREFETCH, reasons: ['prefetch'] });
      }
      excuseSharedIds(scene.groups, 1000, 120_000);
      await each(subjects, (group) => group.catchUp());
      // Within one flush, two proxies cannot say whether the commit or the next seek came first.
      await scene.expectAudited();
      const before = members.map(({ handed }) => handed);
      await seekTo(121_000);
      await waitFor('the second reading', () =>
        members.every((it, at) => it.handed >= before[at]! + 1000),
      );
      await scene.produce(100);
      await play.judge();
    },
  );

  test.for(SETUPS)('retention that passes a slow group is named, from $where', async (setup) => {
    await using play = await cast(setup, 'slow');
    const { scene, subjects, steady } = play;
    const members = await fallBehind(play);
    // If both began at once, only a further commit shows that the stream which stopped is the subject's.
    await scene.produce(10);
    await each(steady, (group) => group.catchUp());
    // Hashes that were cut at different offsets are compared through the log, while it has them.
    await scene.expectComplete(steady);
    await scene.expire(120_000);
    for (const application of members) application.follow();
    await each(subjects, (group) => group.catchUp());
    for (const group of subjects) {
      let begin = 0;
      while (group.truth.handed.has(begin)) begin++;
      expect(begin).toBeLessThan(BEYOND_PREFETCH);
      group.passOver({ begin, end: 120_000, name: 'lost expired' });
    }
    await play.judge();
  });

  test.for(SETUPS)('auto.offset.reset after retention is named, from $where', async (setup) => {
    await using play = await cast(setup, 'expired');
    const { scene, subjects, steady } = play;
    await scene.produce(137);
    await each(subjects, (group) => group.readAll());
    await scene.produce(274);
    await scene.produce(189);
    await each(steady, (group) => group.catchUp());
    // Within one flush, two proxies cannot say whether these commits or the subjects' jump came first.
    await scene.expectComplete(steady);
    await scene.expire(411);
    await each(subjects, async (group) => {
      group.passOver({ begin: 137, end: 411, name: 'lost expired' });
      // The producer's hash may cover the deleted records together with the first that remain.
      group.truth.unhashed.push({ begin: 411, end: 600 });
      await group.follow();
    });
    await scene.produce(100);
    await play.judge();
  });

  test.for(SETUPS)(
    'a jump to the latest offset after retention is named, from $where',
    async (setup) => {
      await using play = await cast(setup, 'latest');
      const { scene, subjects, steady } = play;
      await scene.produce(137);
      await each(subjects, (group) => group.readAll());
      await scene.produce(463);
      await each(steady, (group) => group.catchUp());
      await scene.expectComplete(steady);
      await scene.expire(411);
      const members = await each(subjects, (group) => group.follow({ fromLatest: true }));
      await scene.produceUntil('every subject to read', () => members.every((it) => it.handed));
      for (const group of subjects) {
        const resumed = Math.min(...[...group.truth.handed].filter((offset) => offset >= 137));
        group.passOver({ begin: 137, end: 411, name: 'lost expired' });
        group.passOver({ begin: 411, end: resumed, name: 'skipped seek' });
      }
      excuseSharedIds(scene.groups, 411, scene.end);
      await play.judge();
    },
  );
});

test('no verdict has changed since its group left', async () => {
  await each(finished, (scene) => scene.expectAudited());
});
