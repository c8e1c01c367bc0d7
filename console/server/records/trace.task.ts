import { traceTopic, type TopicAudit } from '@kafka-gatekeeper/jobs/find';
import { findRequest } from './find-request.ts';
import type { RecordTrace } from './schemas.ts';
import { runTask } from './task.ts';

const SHOWN_CHARACTERS = 2 ** 20;

export interface TraceInput {
  readonly partition: number;
  readonly offset: number;
  readonly audit: TopicAudit;
}

await runTask(async ({ partition, offset, audit }: TraceInput, read): Promise<RecordTrace> => {
  const { stories, notes } = await traceTopic({
    ...findRequest(read),
    order: 'oldest',
    partition,
    offset,
    onlyOffset: true,
    bounds: { shownCharacters: SHOWN_CHARACTERS },
    audit: () => audit,
  });
  return { story: stories.find((story) => story.offset === offset), notes };
});
