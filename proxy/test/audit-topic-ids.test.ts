import { expect, test } from 'vitest';
import { TopicIds } from '../src/audit/topic-ids.ts';

/** Stamps one interval for each of so many topics, and counts how often a name is looked at. */
async function stampEach(count: number) {
  let looks = 0;
  const entry = (topic: string) => ({
    errorCode: 0,
    topicId: `id of ${topic}`,
    get name() {
      looks++;
      return topic;
    },
  });
  const kafka = { metadata: async (names) => ({ topics: names.map(entry) }) };
  const ids = new TopicIds(kafka, { learn() {} });
  const topics = Array.from({ length: count }, (_, index) => `topic-${index}`);
  for (const topic of topics) ids.touch(topic);
  const observations = topics.map((topic) => ({ kind: 'interval', topic }));
  const { stamped } = await ids.stamp(observations, ids.firstLookups(true));
  expect(stamped).toEqual(observations.map((it) => ({ ...it, topic_id: `id of ${it.topic}` })));
  return looks;
}

test('ten times the topics take at most ten times the work to stamp', async () => {
  expect(await stampEach(500)).toBeLessThanOrEqual(10 * (await stampEach(50)));
});
