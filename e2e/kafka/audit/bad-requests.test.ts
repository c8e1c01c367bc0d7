/** No malformed or excessive request may blind the audit of another client. */
import { OffsetCommit, OffsetFetch } from '@kafka-gatekeeper/wire';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { scrape, startKafka, waitFor, wireClient, type KafkaCluster } from '../../src/index.ts';
import { openScene, type Gateway, type Group, type Scene } from './scene.ts';
import { AuditStack, quickPolicy } from './stack.ts';

const MOST_GROUPS = 1000;
/** So many that a report about them would reach every report partition. */
const NEGATIVE = Array.from({ length: 64 }, (_, index) => -1 - index);

// A cluster of its own, since every auditor on a cluster asks about every group.
let cluster: KafkaCluster;
let gateway: Gateway;

beforeAll(async () => {
  cluster = await startKafka();
  const stack = new AuditStack(cluster.bootstrap, [
    quickPolicy('odd', { topics: ['odd*'] }),
    quickPolicy('crowded', { topics: ['crowded*'], consumerGroups: ['warehouse'] }),
  ]);
  const [auditor, { bootstrap }] = await Promise.all([
    stack.auditor(),
    stack.proxy({ brokerIds: [1] }),
  ]);
  gateway = { stack, auditor, bootstrap };
});

afterAll(() => Promise.all([gateway.stack[Symbol.asyncDispose](), cluster.stop()]));

const ROUTE = { nodeId: 1, maxVersion: 7 };

/** A seek, unlike a reset, is named only if the proxy has reported every fetch. */
async function expectSeekNamed(scene: Scene, group: Group) {
  group.passOver({ begin: 137, end: 411, name: 'skipped seek' });
  await group.readAll({ startAt: [{ topic: scene.topic, partition: 0, offset: 411 }] });
  await scene.expectAudited();
}

describe('the audit of other clients goes on', () => {
  test.for([
    { what: 'partitions from -1 down', name: (topic: string) => topic, indexes: NEGATIVE },
    { what: 'a topic that starts with #', name: (topic: string) => `#${topic}`, indexes: [0] },
  ])('after OffsetFetch and OffsetCommit for $what', async ({ name, indexes }) => {
    await using scene = await openScene(gateway, 'odd');
    const group = scene.group('java', 'honest');
    await scene.produce(137);
    await group.readAll();
    await scene.produce(463);

    using client = wireClient(gateway.bootstrap, 'odd');
    const topic = name(scene.topic);
    const asked = [{ name: topic, partitionIndexes: indexes }];
    await client.request(
      OffsetFetch,
      { groupId: 'odd', topics: asked, requireStable: true },
      ROUTE,
    );
    const partitions = indexes.map((partitionIndex) => ({ partitionIndex, committedOffset: 5n }));
    await client.request(
      OffsetCommit,
      { groupId: 'odd', topics: [{ name: topic, partitions }] },
      ROUTE,
    );

    await expectSeekNamed(scene, group);
    expect(await gateway.auditor.partitions(scene.topic)).toMatchObject([
      { partition: 0, blindBelow: 0, groups: [{ group: group.name }] },
    ]);
  });

  test('while a client invents group names past the limit, which a metric shows', async () => {
    await using scene = await openScene(gateway, 'crowded');
    const earlier = scene.group('java', 'earlier');
    const required = scene.namedGroup('java', 'warehouse');
    await scene.produce(137);
    await earlier.readAll();
    await scene.produce(463);

    using client = wireClient(gateway.bootstrap, 'inventive');
    const topics = [
      { name: scene.topic, partitions: [{ partitionIndex: 0, committedOffset: 0n }] },
    ];
    const commits = Array.from({ length: MOST_GROUPS + 200 }, (_, index) =>
      client.request(OffsetCommit, { groupId: `invented-${index}`, topics }, ROUTE),
    );
    for (const answer of await Promise.all(commits)) {
      expect(answer.topics[0]!.partitions[0]!.errorCode).toBe(0);
    }
    await waitFor('the metric', async () =>
      (await scrape(gateway.auditor.url)).sum('audit_reports_total', { result: 'over_limit' }),
    );

    await required.readAll();
    await expectSeekNamed(scene, earlier);
    const [view] = await gateway.auditor.partitions(scene.topic);
    expect(view!.groups.length).toBeLessThanOrEqual(MOST_GROUPS);
  });
});
