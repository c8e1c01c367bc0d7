import type { TopicRecord } from '@kafka-gatekeeper/jobs/source';
import { openRecent, suggestRule } from '@kafka-gatekeeper/jobs/suggest';
import { runTask } from '../records/task.ts';
import { passedOver } from './passed-over.ts';
import type { RuleSuggestion } from './schemas.ts';

await runTask(async (_input: undefined, read): Promise<RuleSuggestion> => {
  const { topic, registry, timeUp } = read;
  const recent = await openRecent(read.kafka, { topic });

  async function* readVisible(signal?: AbortSignal): AsyncGenerator<TopicRecord[]> {
    for await (const records of recent.read(signal)) {
      read.report(recent.progress());
      yield await read.visible(records);
    }
  }

  const source = { ...recent, read: readVisible };
  const { yaml, sampled, passed } = await suggestRule(source, { topic, registry, signal: timeUp });
  const notes = passedOver(recent, read).map((warning) => `Note: ${warning}.`);
  if (read.narrowed) notes.push('It saw only the records that your grants open.');
  return { yaml, sampled, passed, notes };
});
