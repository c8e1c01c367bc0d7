/** Lists one topic's letters. Each is as private as the record that it was made from. */
import { workerData } from 'node:worker_threads';
import { listLetters, viewOf } from '@kafka-gatekeeper/jobs/dead-letters';
import { HttpError } from '../http/http-error.ts';
import { runTask, type TaskData } from '../records/task.ts';
import type { LetterList, LetterQuery } from './schemas.ts';

const MAX_LETTERS = 1000;

const listOf = (value: string | undefined): string[] | undefined =>
  value === undefined ? undefined : [value];

await runTask(async (query: LetterQuery, read): Promise<LetterList> => {
  const { topic, topicPrefix, rules, narrowed, timeUp } = read;
  if (rules?.forTopic(topic) === undefined)
    throw new HttpError(400, `no rule in force matches ${topic}`, 'topic');
  // The name is matched as a pattern, and only this one topic was granted and logged.
  if (topic.includes('*')) throw new HttpError(400, 'name one topic, with no *', 'topic');
  const list = await listLetters(rules, {
    upstream: (workerData as TaskData).connection,
    topicPrefix,
    sourceTopic: topic,
    filter: { owner: listOf(query.owner), check: listOf(query.check) },
    limit: MAX_LETTERS,
    withKeys: true,
    timeUp,
    mayRead: async (letter) => (await read.visible([{ view: viewOf(letter) }])).length > 0,
    progress: ({ searched, total }) => read.report({ done: searched, total }),
  });
  // A repair may have given the copy to another owner.
  const letters = list.letters.map((letter) =>
    narrowed && letter.fate === 'repaired' ? { ...letter, copy: undefined } : letter,
  );
  return {
    ...list,
    letters,
    query,
    narrowed,
    topicPrefix,
    usesRegistry: read.registry !== undefined,
  };
});
