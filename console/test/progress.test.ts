import { expect, test } from 'vitest';
import { buildLayout, type ClusterLayout } from '../server/cluster/layout.ts';
import { hasArrived, progressOf } from '../server/cluster/moves/progress.ts';

test.each([
  ['still holds its old replica', [2], [2, 1], [1], false],
  ['has dropped its old replica, though the new one has since gone down', [2], [2], [], true],
  ['only gains a replica, which is still filling', [1, 2], [1, 2], [1], false],
  ['only gains a replica, which has caught up', [1, 2], [1, 2], [1, 2], true],
])('arrival of a partition that %s', (_, to, replicas, inSync, arrived) => {
  const layout = {
    partitions: new Map([['t-0', { replicas, inSync }]]),
  } as unknown as ClusterLayout;
  const step = { topic: 't', partition: 0, from: [1], to, bytesToCopy: 0 };
  expect(hasArrived(step, layout)).toBe(arrived);
});

test('a move whose only source is down is blocked, and the part copy is not the size', () => {
  const partitions = [{ partitionIndex: 0, leaderId: -1, replicaNodes: [2, 1], isrNodes: [1] }];
  const responses = {
    metadata: { brokers: [{ nodeId: 2, host: 'b', port: 1 }], topics: [{ name: 't', partitions }] },
    known: [],
    storage: new Map([[2, { sizes: new Map([['t-0', 300]]) }]]),
    reassignments: new Map([['t-0', { adding: [2], removing: [1] }]]),
  };
  const layout = buildLayout(responses as never, 'own');
  expect(layout.topics).toMatchObject([{ name: 't', bytes: null }]);

  const step = { topic: 't', partition: 0, from: [1], to: [2], bytesToCopy: 1000 };
  const move = { state: 'running', restore: [], partitions: [step] };
  expect(progressOf(move as never, layout)).toMatchObject({
    partitionsBlocked: 1,
    partitions: [{ blocked: 'It has no leader to copy from, because broker 1 is down.' }],
  });
});
