/** Requests about a group's offsets. They say where it stands, and which identities are its own. */
import { OffsetCommit, OffsetFetch, TxnOffsetCommit } from '@kafka-gatekeeper/wire';
import type { ResponseWatcher } from '../extension.ts';
import { breathe, sliceIsSpent } from '../relay/work.ts';
import { identityOf, type Tapped } from './notebook.ts';

const FIRST_VERSION_WITH_MANY_GROUPS = 8;

function watchCommit(
  tapped: Tapped,
  api: typeof OffsetCommit | typeof TxnOffsetCommit,
): ResponseWatcher | undefined {
  const { notebook, header, body } = tapped;
  const request = api.request.decode(body, header.version);
  const asked = new Map<string, number>();
  for (const { name, topicId, partitions } of request.topics) {
    if (!notebook.watchOf(notebook.topicIds.nameOf(name, topicId))) continue;
    for (const { partitionIndex, committedOffset } of partitions) {
      asked.set(`${partitionIndex} ${name || topicId}`, Number(committedOffset));
    }
  }
  if (asked.size === 0) return undefined;
  const member = request.generationIdOrMemberEpoch >= 0;
  const event = api === TxnOffsetCommit ? 'provisional' : member ? 'commit' : 'reset';
  // Dated now, since a lookup can see the new offset before this is answered. A commit that seemed
  // to come after that would look like a bypass.
  const about = { event, group: request.groupId, time: Date.now(), ...identityOf(tapped) } as const;

  return function* (response) {
    for (const { name, topicId, partitions } of api.response.decode(response, header.version)
      .topics) {
      if (sliceIsSpent()) yield breathe;
      const topic = notebook.topicIds.nameOf(name, topicId);
      for (const { partitionIndex: partition, errorCode } of partitions) {
        const offset = asked.get(`${partition} ${name || topicId}`);
        if (topic === undefined || offset === undefined || errorCode !== 0) continue;
        notebook.position({ ...about, topic, partition }, reportable(offset));
      }
    }
  };
}

function watchOffsetFetch(tapped: Tapped): ResponseWatcher | undefined {
  const { notebook, header, body } = tapped;
  const request = OffsetFetch.request.decode(body, header.version);
  const many = header.version >= FIRST_VERSION_WITH_MANY_GROUPS;
  // Only tools ask for all of a group's topics, and they are not its members.
  const members = (many ? request.groups : [request]).filter(({ topics }) => topics?.length);
  const groups = new Set(members.map(({ groupId }) => groupId));
  if (groups.size === 0) return undefined;
  const { groupId } = request;

  return function* (bytes) {
    const response = OffsetFetch.response.decode(bytes, header.version);
    for (const answer of many ? response.groups : [{ ...response, groupId }]) {
      if (!groups.has(answer.groupId) || answer.errorCode !== 0) continue;
      const about = { event: 'resume', group: answer.groupId, ...identityOf(tapped) } as const;
      for (const entry of answer.topics) {
        if (sliceIsSpent()) yield breathe;
        const topic = notebook.topicIds.nameOf(entry.name, 'topicId' in entry ? entry.topicId : '');
        for (const { partitionIndex: partition, committedOffset, errorCode } of entry.partitions) {
          if (topic === undefined || errorCode !== 0) continue;
          notebook.position({ ...about, topic, partition }, reportable(Number(committedOffset)));
        }
      }
    }
  };
}

/** A broker stores any number as an offset. */
function reportable(offset: number): number {
  return Math.min(Math.max(offset, -2), Number.MAX_SAFE_INTEGER);
}

export const OFFSET_WATCHERS: ReadonlyMap<number, (tapped: Tapped) => ResponseWatcher | undefined> =
  new Map([
    [OffsetCommit.key, (tapped) => watchCommit(tapped, OffsetCommit)],
    [TxnOffsetCommit.key, (tapped) => watchCommit(tapped, TxnOffsetCommit)],
    [OffsetFetch.key, watchOffsetFetch],
  ]);
