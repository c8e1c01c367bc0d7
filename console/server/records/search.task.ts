import { searchTopic } from '@kafka-gatekeeper/jobs/find';
import { findRequest } from './find-request.ts';
import type { RecordSearch } from './schemas.ts';
import { runTask } from './task.ts';

/** A search that finds little comes back with a cursor, so that a person can choose to go on. */
const SEARCH_MS = 20_000;
/** The trace of a record shows more of it. */
const SHOWN_CHARACTERS = 4096;

await runTask(async ({ limit, ...search }: RecordSearch, read) => {
  const bounds = { matches: limit, ms: SEARCH_MS, shownCharacters: SHOWN_CHARACTERS };
  const result = await searchTopic({ ...search, ...findRequest(read), bounds });
  if (read.narrowed) result.notes.push('Only the records that your grants open were searched.');
  return result;
});
