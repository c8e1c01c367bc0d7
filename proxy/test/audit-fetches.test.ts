import { buildBatch, Fetch } from '@kafka-gatekeeper/wire';
import { expect, test } from 'vitest';
import { watchFetch } from '../src/audit/fetches.ts';
import { run } from '../src/relay/work.ts';

/** Marks count on one topic, and on another only from an offset that is still to come. */
const withholding = {
  anywhere: true,
  covers: (topic) => topic !== 'other',
  counts: (topic, { offset }) => offset >= (topic === 'mirrored' ? 2 : 0),
};

test.each([
  ['costs', 1],
  ['other', 0],
  ['mirrored', 0],
  ['#an-id-with-no-name-yet', 1],
])('a marked record of the topic %s counts as withheld %i times', async (name, withheld) => {
  const covered = [];
  const notebook = {
    watchOf: () => ({ since: 0 }),
    watched: { latestChange: 0 },
    topicIds: { nameOf: () => name },
    cover: (_, stretch) => covered.push(stretch),
  };
  const context = { withholding, config: { limits: { maxBatchBytes: 1 << 20 } } };
  const body = Fetch.request.encode({ topics: [{ partitions: [{}] }] }, 17);
  const watcher = watchFetch({ notebook, context, client: {}, header: { version: 17 }, body });

  const mark = {
    key: 'kafka-gatekeeper-violations',
    value: Buffer.from('{"action":"Quarantine"}'),
  };
  const records = buildBatch([{ value: null }, { value: null, headers: [mark] }]);
  await run(watcher(Fetch.response.encode({ responses: [{ partitions: [{ records }] }] }, 17)));
  expect(covered).toMatchObject([{ begin: 0, end: 2, withheld }]);
});
