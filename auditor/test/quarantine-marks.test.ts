import { expect, test, vi } from 'vitest';
import { QuarantineMarks } from '../src/log-reader/quarantine-marks.ts';

vi.mock('@kafka-gatekeeper/kafka', () => {
  const entry = { version: 1, topicId: 't', from: [10], earlierRules: [], replayKey: '' };
  const released = JSON.stringify({ ...entry, releasedAt: 1 });
  return { readTable: async () => new Map([['topic/billing', released]]) };
});

test('a release does not change which records were quarantined', async () => {
  const marks = new QuarantineMarks({} as never, 'gatekeeper', () => undefined);
  const [mirrored, marked] = [9, 10].map((offset) => ({ partition: 0, offset, rules: () => [] }));
  expect([mirrored!, marked!].map(await marks.of('billing'))).toEqual([false, false]);
  expect([mirrored!, marked!].map(await marks.everOf('billing'))).toEqual([false, true]);
});
