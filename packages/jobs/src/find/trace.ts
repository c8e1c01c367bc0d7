/** Searches a topic and its dead letters, and gathers what the stories of the matches need. */
import {
  fetchBytes,
  findTopic,
  partitionRanges,
  type PartitionRange,
} from '@kafka-gatekeeper/kafka';
import type { RecordView } from '@kafka-gatekeeper/serde';
import { replayJournalTopic, type ReplayEntry } from '@kafka-gatekeeper/stored';
import { readFates } from '../replay/fates.ts';
import { letterTopicsOf } from '../replay/sources.ts';
import { explainRefusal } from '../source/topic-ranges.ts';
import type { LogRecord } from './partition-reader.ts';
import type { OnFound, TopicAudit, TraceRequest } from './request.ts';
import { scan } from './scan.ts';
import type { RecordStory, SearchSummary } from './schemas.ts';
import { placeInLog, Search, STOPPED, type RecordName } from './search.ts';
import { letterIn, Stories } from './stories.ts';
import { openForSearch, unlessForbidden, type OpenTopic } from './topic.ts';

const NO_AUDIT: TopicAudit = { partitions: [], notAudited: [] };
const DELETED = 'Kafka has deleted older records, and a match may have been among them.';
const GOOD_IN_REFUSED_BATCH =
  'A good record in a refused batch leaves no dead letter. Its producer was given an error.';

export async function traceTopic(
  request: TraceRequest,
  onFound: OnFound<RecordStory>,
): Promise<SearchSummary> {
  return await trace(request, onFound).catch((error: unknown) => {
    throw explainRefusal(error, request.topic);
  });
}

async function trace(request: TraceRequest, onFound: OnFound<RecordStory>): Promise<SearchSummary> {
  const search = new Search(request);
  using cleanUps = new DisposableStack();
  const notes: string[] = [];

  async function gather() {
    const topic = await openForSearch(request, search, cleanUps);
    const audit = await auditOf(request, topic, notes);
    const fates = await fatesOf(request, topic, notes);
    return { topic, audit, fates, letters: await letterLogs(request, topic, search, notes) };
  }

  const gathered = await search.wait(gather());
  if (gathered === STOPPED) return search.summary(false, request.cursor);
  const { topic, audit, fates, letters } = gathered;
  const logs = request.letterId === undefined ? [...topic.logs, ...letters] : letters;
  const stories = new Stories({ request, topic, search, audit, fates, onFound });
  const summary = await scan(topic.kafka, request, { ...topic, logs }, search, {
    viewOf: (record) =>
      record.topic === request.topic ? record.view : originalIn(record, request),
    placeOf: (record) =>
      record.topic === request.topic ? placeInLog(record) : placeOfOriginal(record),
    onMatch: (record, view) =>
      record.topic === request.topic ? stories.addStored(record) : stories.addLetter(record, view),
  });
  const matched = summary.matched - (await stories.finish());
  let { exhaustive } = summary;
  if (matched === 0 && (request.offset ?? request.letterId) === undefined) {
    if (topic.refuses) notes.push(GOOD_IN_REFUSED_BATCH);
    if (logs.some(({ begin }) => begin > 0)) {
      notes.push(DELETED);
      exhaustive = false;
    }
  }
  return { ...summary, matched, exhaustive, notes: [...summary.notes, ...notes] };
}

async function auditOf(
  request: TraceRequest,
  { topicId }: OpenTopic,
  notes: string[],
): Promise<TopicAudit> {
  const { topic } = request;
  const whole = await request.audit?.(topic);
  if (whole === undefined) return NO_AUDIT;
  const named = whole.partitions.filter((each) => each.topic === topic);
  const partitions = named.filter((each) => each.topicId === topicId && !each.deleted);
  if (named.length === 0) notes.push(`${topic} is not audited, so no group has a verdict.`);
  else if (partitions.length === 0)
    notes.push(`The audit knows only another topic named ${topic}, whose verdicts do not apply.`);
  else if (partitions.every(({ groups }) => groups.length === 0))
    notes.push(`The audit has seen no consumer group on ${topic}.`);
  return { partitions, notAudited: whole.notAudited.filter((each) => each.topic === topic) };
}

async function fatesOf(
  { topicPrefix }: TraceRequest,
  { kafka }: OpenTopic,
  notes: string[],
): Promise<Map<string, ReplayEntry> | undefined> {
  const fates = await readFates(kafka, topicPrefix).catch(unlessForbidden);
  const { name } = replayJournalTopic(topicPrefix);
  if (!fates) notes.push(`Without Read on ${name}, no story says if its record was replayed.`);
  return fates;
}

async function letterLogs(
  { rules, topic, offset }: TraceRequest,
  { kafka, refuses }: OpenTopic,
  search: Search,
  notes: string[],
): Promise<PartitionRange[]> {
  // A search that starts at an offset is for records that have one.
  if (offset !== undefined) return [];
  const names = new Set(rules ? letterTopicsOf(rules, topic) : []);
  if (rules && !rules.forTopic(topic)) notes.push(`None of the given rules is for ${topic}.`);
  if (names.size === 0 && refuses) {
    const unseen = 'Refused records were not searched: that needs rules with a deadLetter.topic.';
    search.addGap(`A rule refuses bad records of ${topic}. ${unseen}`);
  }
  const logs: PartitionRange[] = [];
  for (const name of names) {
    try {
      const ranges = (await findTopic(kafka, name)) ? await partitionRanges(kafka, name) : [];
      // Describe is enough to list offsets. Only a fetch shows whether Read is granted too.
      if (ranges[0])
        await fetchBytes(kafka, ranges[0], ranges[0].end, { maxBytes: 1, maxWaitMs: 0 });
      logs.push(...ranges);
    } catch (error) {
      unlessForbidden(error);
      search.addGap(`Without Read on ${name}, refused records were not searched.`);
    }
  }
  return logs;
}

function placeOfOriginal(letter: LogRecord): RecordName {
  const { id, partition, offset } = letterIn(letter)!.header;
  if (offset !== null) return placeInLog({ partition, offset });
  return { id, name: `${placeInLog(letter).name} of ${letter.topic}` };
}

/** The record in a dead letter, if it is one of those that the request is about. */
function originalIn(record: LogRecord, request: TraceRequest): RecordView | undefined {
  const { topic, partition, letterId } = request;
  const letter = letterIn(record);
  if (letter?.header.topic !== topic) return undefined;
  if (partition !== undefined && letter.header.partition !== partition) return undefined;
  if (letterId !== undefined && letter.header.id !== letterId) return undefined;
  return {
    ...record.view,
    timestamp: letter.header.timestamp,
    headers: () => letter.original.headers,
  };
}
