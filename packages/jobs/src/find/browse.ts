/** Lists the records of a topic or a file that match. Each is handed on as soon as it is found. */
import type { FileSource } from '../source/file-source.ts';
import { describePlace } from '../source/source.ts';
import { explainRefusal } from '../source/topic-ranges.ts';
import { judgeToday } from './facts.ts';
import type { OnFound, Query, SearchRequest } from './request.ts';
import { scan } from './scan.ts';
import type { FoundRecord, RecordStory, SearchSummary } from './schemas.ts';
import { Search, STOPPED } from './search.ts';
import { openForSearch, stateOf } from './topic.ts';

export async function searchTopic(
  request: SearchRequest,
  onFound: OnFound<FoundRecord>,
): Promise<SearchSummary> {
  const search = new Search(request);
  using cleanUps = new DisposableStack();
  try {
    const topic = await search.wait(openForSearch(request, search, cleanUps));
    if (topic === STOPPED) return search.summary(false, request.cursor);
    const summary = await scan(topic.kafka, request, topic, search, {
      viewOf: ({ view }) => view,
      async onMatch(record, view) {
        const { partition, offset } = record;
        await onFound({ partition, offset, state: stateOf(record, topic), ...search.take(view) });
      },
    });
    if (summary.matched === 0 && topic.refuses)
      summary.notes.push('A rule refuses bad records of this topic. trace also searches those.');
    return summary;
  } catch (error) {
    throw explainRefusal(error, request.topic);
  }
}

/** A record in a file has no past, so its story is only what the rules say of it. */
export async function searchFile(
  source: FileSource,
  query: Query,
  onFound: OnFound<RecordStory>,
): Promise<SearchSummary> {
  const search = new Search(query, source.recordsAsJson);
  const chunks = source.read();
  let read = 0;
  for (;;) {
    const chunk = await search.wait(chunks.next());
    if (chunk === STOPPED || chunk.done) return search.summary(chunk !== STOPPED);
    for (const { place, view } of chunk.value) {
      await search.prepare(view, () => source.progress());
      if (search.stoppedBy) return search.summary(false);
      search.countRead(view);
      // Several records can share a line, and a file holds each once.
      const id = String(read++);
      if (!search.test(view, () => ({ id, name: describePlace(place) }))) continue;
      const today = await judgeToday(query, view);
      await onFound({
        ...place,
        reached: {},
        groups: {},
        reasons: {},
        today,
        ...search.take(view),
      });
    }
  }
}
