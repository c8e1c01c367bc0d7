import { traceTopic, type RecordStory, type TopicAudit } from '@kafka-gatekeeper/jobs/find';
import { findRequest } from './find-request.ts';
import type { RecordPlace, RecordTrace } from './schemas.ts';
import { runTask } from './task.ts';

const BOUNDS = { matches: 1, shownCharacters: 2 ** 20 };

export type TraceInput = RecordPlace & { readonly audit: TopicAudit };

await runTask(async ({ audit, ...place }: TraceInput, read): Promise<RecordTrace> => {
  let story: RecordStory | undefined;
  const { notes, stoppedBy } = await traceTopic(
    {
      ...place,
      ...findRequest(read),
      order: 'newest',
      onlyOffset: true,
      bounds: BOUNDS,
      audit: () => audit,
    },
    (found) => (story = found),
  );
  if (!story && stoppedBy !== 'end')
    throw new Error('the search for this record took too long. kafka-gatekeeper trace can go on');
  return { story, notes };
});
