import { partitionKey } from '@kafka-gatekeeper/kafka';
import type { ClusterContext } from '../cluster-context.ts';
import { HttpError } from '../http/http-error.ts';
import type { Router } from '../http/router.ts';
import * as routes from './admin-routes.ts';
import { needsPreferredElection } from './layout.ts';

const describeSettings = (configs: Record<string, string | null>): string[] =>
  Object.entries(configs).map(([name, value]) =>
    value === null ? `${name} to its default` : `${name}=${value}`,
  );

export function addAdminHandlers(router: Router, { admin, view }: ClusterContext): void {
  // Waits until the topic's last partition has a leader, so that the next page load shows it.
  const waitForPartitions = (topic: string, partitions: number): Promise<void> =>
    view.layout.until((layout) => {
      const last = layout.partitions.get(
        partitionKey({ topic, partition: Math.max(0, partitions - 1) }),
      );
      return last !== undefined && last.leader !== null;
    });

  router.api(routes.postTopic, async (context) => {
    const topic = context.req.valid('json');
    const { name, configs, ...shape } = topic;
    // -1 asks for the cluster's default, which the change log leaves out.
    const chosen = Object.entries(shape)
      .filter(([, value]) => value !== -1)
      .map(([key, value]) => `${key}=${value}`);
    context.set(
      'change',
      [`Create the topic ${name}`, ...chosen, ...describeSettings(configs)].join(', '),
    );

    const created = await admin.createTopic(topic);
    await waitForPartitions(created.name, created.partitions);
    return context.json(created, 201);
  });

  router.api(routes.addPartitions, async (context) => {
    const { name } = context.req.valid('param');
    const { partitions } = context.req.valid('json');
    context.set('change', `Grow the topic ${name} to ${partitions} partitions`);
    await admin.setPartitionCount(name, partitions);
    await waitForPartitions(name, partitions);
    return context.json({ partitions }, 200);
  });

  router.api(routes.getTopicConfig, async (context) => {
    const { name } = context.req.valid('param');
    return context.json({ configs: await admin.configs({ kind: 'topic', name }) }, 200);
  });

  router.api(routes.changeTopicConfig, async (context) => {
    const { name } = context.req.valid('param');
    const { configs } = context.req.valid('json');
    context.set('change', `Configure the topic ${name}: ${describeSettings(configs).join(', ')}`);
    await admin.configure({ kind: 'topic', name }, configs);
    return context.json({ configs }, 200);
  });

  router.api(routes.electLeaders, async (context) => {
    const { topic } = context.req.valid('json');
    context.set('change', `Elect the preferred leaders of ${topic ?? 'all topics'}`);
    const { partitions } = await view.layout.fresh();
    const chosen = [...partitions.values()].filter((each) => (topic ?? each.topic) === each.topic);
    if (topic !== undefined && chosen.length === 0)
      throw new HttpError(404, `there is no topic ${JSON.stringify(topic)}`, 'topic');
    const due = chosen.filter(needsPreferredElection);
    const result = await admin.electPreferredLeaders(due);
    await view.layout.until((layout) => {
      const left = due.filter(
        (each) => layout.partitions.get(partitionKey(each))?.leader === each.leader,
      );
      return left.length <= result.failed.length;
    });
    return context.json(result, 200);
  });
}
