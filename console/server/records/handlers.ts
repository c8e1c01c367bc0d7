import type { ClusterContext } from '../cluster-context.ts';
import type { Router } from '../http/router.ts';
import { describeTimes } from './describe-times.ts';
import { taskFile } from './record-reads.ts';
import * as routes from './routes.ts';
import type { RecordSearch, RecordTrace } from './schemas.ts';
import type { TraceInput } from './trace.task.ts';

function rangeOf({ order, partition, offset, since, until, cursor }: RecordSearch): string {
  const parts = [`${order} first`];
  if (partition !== undefined) parts.push(`partition ${partition}`);
  if (offset !== undefined) parts.push(`from offset ${offset}`);
  parts.push(...describeTimes({ since, until }));
  if (cursor !== undefined) parts.push('continued');
  return parts.join(', ');
}

function filterOf({ key, where }: RecordSearch): string | undefined {
  const parts = [];
  if (key !== undefined) parts.push(`key ${JSON.stringify(key)}`);
  if (where !== undefined) parts.push(`where ${where}`);
  return parts.join(', ') || undefined;
}

export function addRecordHandlers(router: Router, cluster: ClusterContext): void {
  const { reads, audit, unauditedGroups } = cluster;

  router.api(routes.searchRecords, (context) => {
    const search = context.req.valid('json');
    return reads.stream(context, {
      task: taskFile('search', import.meta.url),
      topic: search.topic,
      input: search,
      purpose: 'Search',
      range: rangeOf(search),
      filter: filterOf(search),
    });
  });

  router.api(routes.traceRecord, (context) => {
    const place = context.req.valid('json');
    const { topic, partition, offset, letterId } = place;
    const { loaded, stale } = audit.freshness();
    const partitions = audit.partitions().filter((each) => each.topic === topic);
    const notAudited = unauditedGroups().filter((each) => each.topic === topic);
    const input: TraceInput = { ...place, audit: { partitions, notAudited } };
    const caveats =
      loaded && !stale ? [] : ['The audit is not up to date, so verdicts may be old or missing.'];
    return reads.stream<RecordTrace>(context, {
      task: taskFile('trace', import.meta.url),
      topic,
      input,
      purpose: 'Trace',
      range:
        letterId === undefined
          ? `partition ${partition}, offset ${offset}`
          : `dead letter ${letterId}`,
      finish: ({ story, notes }) => ({ story, notes: [...notes, ...caveats] }),
    });
  });
}
