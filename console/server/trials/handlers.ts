import type { ClusterContext } from '../cluster-context.ts';
import type { Router } from '../http/router.ts';
import { describeTimes } from '../records/describe-times.ts';
import { taskFile } from '../records/record-reads.ts';
import { listsToLend } from '../rules/lent-lists.ts';
import { SchemaAccess } from '../rules/schema-access.ts';
import * as routes from './routes.ts';
import type { HistoryInput } from './try-on-history.ts';

export function addTrialHandlers(router: Router, cluster: ClusterContext): void {
  router.api(routes.suggestRule, (context) =>
    cluster.reads.stream(context, {
      task: taskFile('suggestion', import.meta.url),
      topic: context.req.valid('json').topic,
      input: undefined,
      purpose: 'Suggest a rule',
      range: 'the newest records',
    }),
  );

  router.api(routes.tryOnHistory, (context) => {
    const request = context.req.valid('json');
    const { topic, rules } = request;
    const inForce = cluster.rules.current?.rules ?? [];
    const access = context.get('recordAccess');
    const named = new SchemaAccess(inForce, access.seesAll).subjectsOf(topic);
    const input: HistoryInput = {
      ...request,
      lent: listsToLend(rules, inForce, access),
      subjects: access.seesAll ? undefined : [...named, `${topic}-value`, `${topic}-key`],
    };
    return cluster.reads.stream(context, {
      task: taskFile('history', import.meta.url),
      topic,
      input,
      purpose: 'Try on history',
      range: describeTimes(request).join(', ') || 'all records',
    });
  });
}
