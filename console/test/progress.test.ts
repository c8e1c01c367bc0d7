import { expect, test } from 'vitest';
import type { ClusterLayout } from '../server/cluster/layout.ts';
import { hasArrived } from '../server/cluster/moves/progress.ts';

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
