import type { ClusterContext } from '../cluster-context.ts';
import type { Router } from '../http/router.ts';
import { taskFile } from '../records/record-reads.ts';
import { listDeadLetters } from './routes.ts';

export function addLetterHandlers(router: Router, cluster: ClusterContext): void {
  router.api(listDeadLetters, (context) => {
    const query = context.req.valid('json');
    const { topic, owner, check } = query;
    return cluster.reads.stream(context, {
      task: taskFile('letters', import.meta.url),
      topic,
      input: query,
      purpose: 'Dead letters',
      range: 'all withheld and refused records',
      filter: (owner ?? check) === undefined ? undefined : JSON.stringify({ owner, check }),
    });
  });
}
