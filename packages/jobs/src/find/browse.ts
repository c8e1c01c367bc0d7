/** Lists the records of a topic or a file that match. */
import type { FileSource } from '../source/file-source.ts';
import type { Query, SearchRequest } from './request.ts';
import { scan } from './scan.ts';
import type { FoundRecord, SearchResult, TraceResult } from './schemas.ts';
import { Search, STOPPED } from './search.ts';
import { judgeToday } from './facts.ts';
import { openForSearch, stateOf } from './topic.ts';

export async function searchTopic(request: SearchRequest): Promise<SearchResult> {
  const search = new Search(request);
  using cleanUps = new DisposableStack();
  const topic = await search.wait(openForSearch(request, search, cleanUps));
  if (topic === STOPPED) return { ...search.summary(false, request.cursor), records: [] };
  const records: FoundRecord[] = [];
  const summary = await scan(topic.kafka, request, topic, search, {
    viewOf: ({ view }) => view,
    onMatch(record, view) {
      const { partition, offset } = record;
      records.push({ partition, offset, state: stateOf(record, topic), ...search.take(view) });
    },
  });
  return { ...summary, records };
}

/** A record in a file has no past, so its story is only what the rules say of it. */
export async function searchFile(source: FileSource, query: Query): Promise<TraceResult> {
  const search = new Search(query, source.recordsAsJson);
  const stories: TraceResult['stories'] = [];
  const chunks = source.read();
  for (;;) {
    const chunk = await search.wait(chunks.next());
    if (chunk === STOPPED || chunk.done) return { ...search.summary(chunk !== STOPPED), stories };
    for (const { place, view } of chunk.value) {
      await search.prepare(view, () => source.progress());
      if (search.stoppedBy) return { ...search.summary(false), stories };
      search.countRead(view);
      if (!search.test(view)) continue;
      const today = await judgeToday(query, view);
      stories.push({ ...place, groups: {}, reasons: {}, today, ...search.take(view) });
    }
  }
}
