import {
  commitRewind,
  previewRewind,
  reportRewind,
  RewindRefused,
  type RewindPlan,
} from '@kafka-gatekeeper/jobs/rewind';
import { messageOf } from '@kafka-gatekeeper/wire';
import type { ClusterContext } from '../cluster-context.ts';
import { rethrowAsHttpError } from '../cluster/admin.ts';
import { HttpError } from '../http/http-error.ts';
import type { Router } from '../http/router.ts';
import * as routes from './routes.ts';

export function addRewindHandlers(router: Router, { audit, admin, view }: ClusterContext): void {
  function preview(id: string): Promise<RewindPlan> {
    if (!audit.freshness().loaded) {
      throw new HttpError(503, 'the auditor has not read its state from Kafka yet');
    }
    const finding = audit.findings().find((each) => each.id === id);
    if (!finding) throw new HttpError(404, `no finding has the id ${JSON.stringify(id)}`);
    const verdicts = audit
      .partitions()
      .filter(({ topic, topicId }) => topic === finding.topic && topicId === finding.topicId)
      .find(({ partition }) => partition === finding.partition)
      ?.groups.find(({ group }) => group === finding.group)?.ranges;
    return previewRewind(admin.kafka, finding, verdicts ?? []).catch(rethrow);
  }

  router.api(routes.previewGroupRewind, async (context) =>
    context.json(await preview(context.req.valid('param').id), 200),
  );

  async function rewind(id: string, previewed: number): Promise<RewindPlan> {
    const plan = await preview(id);
    if (plan.committed !== previewed) {
      const move = `the group has moved from offset ${previewed} to ${plan.committed}`;
      throw new HttpError(409, `${move} since the preview. Preview again`);
    }
    await commitRewind(admin.kafka, plan).catch(rethrow);
    return plan;
  }

  // One at a time: of two rewinds that saw the same offset, the second could move the group forward.
  let lastRewind: Promise<unknown> = Promise.resolve();
  router.api(routes.rewindGroup, async (context) => {
    const { id } = context.req.valid('param');
    const rewinding = lastRewind.then(() => rewind(id, context.req.valid('json').committed));
    lastRewind = rewinding.catch(() => {});
    const plan = await rewinding;
    const { group, topic, partition, committed, target } = plan;
    const move = `${group} on ${topic}-${partition} from offset ${committed} to ${target}`;
    context.set('change', `Rewind ${move}, for the finding ${id}`);
    await reportRewind(admin.kafka, view.topicPrefix, plan).catch((error: unknown) => {
      const cause = messageOf(error);
      throw new HttpError(503, `the group is rewound, but the audit could not be told: ${cause}`);
    });
    return context.json(plan, 200);
  });
}

function rethrow(error: unknown): never {
  if (error instanceof RewindRefused) throw new HttpError(409, error.message);
  rethrowAsHttpError(error);
}
