import { BadSearch, foundRecord, searchTopic, traceTopic } from '@kafka-gatekeeper/jobs/find';
import type { FoundRecord, SearchResult } from '@kafka-gatekeeper/jobs/find';
import { RuleError } from '@kafka-gatekeeper/rules';
import { HttpError } from '../http/http-error.ts';
import { findRequest } from './find-request.ts';
import type { RecordSearch } from './schemas.ts';
import { runTask } from './task.ts';

/** A search that finds little comes back with a cursor, so that a person can choose to go on. */
const SEARCH_MS = 20_000;
/** The trace of a record shows more of it. */
const SHOWN_CHARACTERS = 4096;

/** Puts a faulty condition's message beside its field, without the excerpt made for a terminal. */
function blameField(error: unknown): never {
  const cause = error instanceof BadSearch ? error.cause : undefined;
  throw cause instanceof RuleError
    ? new HttpError(400, cause.problems[0]!.message, 'where')
    : error;
}

await runTask(async ({ limit, ...search }: RecordSearch, read): Promise<SearchResult> => {
  const bounds = { matches: limit, ms: SEARCH_MS, shownCharacters: SHOWN_CHARACTERS };
  // A refused record is only a dead letter. A search with a filter traces, so that it finds those too.
  const find = (search.key ?? search.where) === undefined ? searchTopic : traceTopic;
  const records: FoundRecord[] = [];
  const summary = await find({ ...search, ...findRequest(read), bounds }, (found) =>
    records.push(foundRecord.parse(found)),
  ).catch(blameField);
  if (read.narrowed) summary.notes.push('Only the records that your grants open were searched.');
  // `scanned` would count other owners' records.
  return { ...summary, scanned: summary.tested, records };
});
