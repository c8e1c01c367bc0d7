import { Recorder } from '@kafka-gatekeeper/audit';
import { OffsetCommit } from '@kafka-gatekeeper/wire';
import { afterEach, expect, test, vi } from 'vitest';
import { OFFSET_WATCHERS } from '../src/audit/offsets.ts';

afterEach(() => void vi.useRealTimers());

test('a commit is dated by its request, so that no lookup can seem to have seen it earlier', () => {
  const recorder = new Recorder();
  const notebook = {
    watchOf: () => true,
    topicIds: { nameOf: (name) => name },
    position: (about, offset) => recorder.position(about, offset),
  };
  for (const time of [1000, 2000]) {
    const topics = [{ name: 't', partitions: [{ committedOffset: BigInt(time) }] }];
    const body = OffsetCommit.request.encode({ groupId: 'g', topics }, 8);
    vi.setSystemTime(time);
    const tapped = { notebook, client: {}, header: { version: 8 }, body };
    const watcher = OFFSET_WATCHERS.get(OffsetCommit.key)(tapped);
    vi.setSystemTime(time + 50);
    Array.from(watcher(OffsetCommit.response.encode({ topics }, 8)));
  }
  expect(recorder.drain().observations).toMatchObject([{ times: [1000, 2000] }]);
});
