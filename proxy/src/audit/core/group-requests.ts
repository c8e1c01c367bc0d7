/** Reads the requests to a group's coordinator. A request counts only once it has been answered. */
import { isDeepStrictEqual } from 'node:util';
import { ErrorCode } from '@kafka-gatekeeper/wire';
import type { Groups } from './groups.ts';
import {
  reportableOffset,
  type CommitRequest,
  type CommitResponse,
  type PendingResponse,
  type OffsetFetchGroup,
  type MemberRequest,
  type OffsetFetchRequest,
  type OffsetFetchResponse,
} from './messages.ts';
import { isGroupName } from './names.ts';
import { topicOf, type Topics } from './topics.ts';

const FIRST_VERSION_WITH_MANY_GROUPS = 8;

type GroupAnswer = OffsetFetchGroup & { readonly groupId: string };

interface AskedOffsets {
  answers?: readonly GroupAnswer[];
}

export class GroupRequests {
  readonly #groups: Groups;
  readonly #topics: Topics;
  #firstGroupAsked: string | undefined;
  #askedAboutSeveral = false;
  #unanswered: AskedOffsets | undefined;
  /** The latest lookup's answers, until a heartbeat, a join or a commit follows them. */
  #justAnswered: readonly GroupAnswer[] | undefined;

  constructor(groups: Groups, topics: Topics) {
    this.#groups = groups;
    this.#topics = topics;
  }

  offsetFetch(
    request: OffsetFetchRequest,
    version: number,
    tick: number,
  ): PendingResponse<OffsetFetchResponse> {
    const { groupId, requireStable } = request;
    const many = version >= FIRST_VERSION_WITH_MANY_GROUPS;
    const asked = many ? request.groups : [{ groupId, memberId: null }];
    const members = new Map(asked.map((each) => [each.groupId, each.memberId]));
    for (const group of members.keys()) {
      this.#firstGroupAsked ??= group;
      this.#askedAboutSeveral ||= group !== this.#firstGroupAsked;
    }
    // A consumer that commits in its producer's transactions asks for stable offsets, and may never
    // commit on this connection. A connection that asks about several groups is a monitoring tool.
    const mayCommitElsewhere = requireStable && !this.#askedAboutSeveral;
    const overlapped = this.#unanswered;
    const own: AskedOffsets = (this.#unanswered = {});
    return {
      answered: (response) => {
        const answers = many ? response.groups : [{ ...response, groupId }];
        own.answers = answers;
        if (this.#unanswered === own) this.#unanswered = undefined;
        // kafkajs sends the same OffsetFetch once for each broker, all at once. That is one lookup.
        if (isDeepStrictEqual(overlapped?.answers, answers)) return;
        // Some may arrive only after the first is answered. A transactional consumer is different:
        // it asks again after an abort, and goes back to that offset.
        if (!requireStable && isDeepStrictEqual(this.#justAnswered, answers)) return;
        for (const answer of answers) {
          const member = { groupId: answer.groupId, memberId: members.get(answer.groupId) ?? '' };
          this.memberAnswered(member, answer.errorCode);
          if (answer.errorCode !== ErrorCode.NONE || !isGroupName(answer.groupId)) continue;
          this.#lookedUp(answer, tick, mayCommitElsewhere);
        }
        if (answers.every((it) => this.#groups.hasMember(it.groupId))) this.#justAnswered = answers;
      },
    };
  }

  commit(
    event: 'commit' | 'transaction',
    { groupId, memberId, topics }: CommitRequest,
    tick: number,
  ): PendingResponse<CommitResponse> | undefined {
    this.#justAnswered = undefined;
    const offsets = new Map<string, Map<number, number>>();
    for (const { name, topicId, partitions } of topics) {
      const topic = topicOf(name, topicId);
      if (!this.#topics.watchOf(topic)) continue;
      const byPartition = offsets.get(topic.key) ?? new Map<number, number>();
      offsets.set(topic.key, byPartition);
      for (const { partitionIndex, committedOffset } of partitions) {
        if (partitionIndex >= 0) byPartition.set(partitionIndex, reportableOffset(committedOffset));
      }
    }
    if (offsets.size === 0 || !isGroupName(groupId)) return undefined;

    return {
      answered: (response) => {
        const codes = response.topics.flatMap(({ partitions }) =>
          partitions.map(({ errorCode }) => errorCode),
        );
        if (codes.some(voidsMemberId)) this.#groups.expelled(groupId, memberId);
        if (!codes.includes(ErrorCode.NONE)) return;
        const member = this.#groups.committing(groupId, memberId, event === 'transaction');
        for (const { name, topicId, partitions } of response.topics) {
          const topic = topicOf(name, topicId);
          for (const { partitionIndex: partition, errorCode } of partitions) {
            const offset = offsets.get(topic.key)?.get(partition);
            if (offset === undefined || errorCode !== ErrorCode.NONE) continue;
            this.#groups.committed(event, groupId, member, { topic, partition, tick, offset });
          }
        }
      },
    };
  }

  /** Learns from the coordinator's error code whether the member id is valid on this connection. */
  memberAnswered({ groupId, memberId }: MemberRequest, errorCode: number): void {
    this.#justAnswered = undefined;
    if (errorCode === ErrorCode.NONE || errorCode === ErrorCode.REBALANCE_IN_PROGRESS) {
      this.#groups.joined(groupId, memberId);
    } else if (voidsMemberId(errorCode)) {
      this.#groups.expelled(groupId, memberId);
    }
  }

  #lookedUp(
    { groupId: group, topics }: GroupAnswer,
    tick: number,
    mayCommitElsewhere: boolean,
  ): void {
    for (const { name, topicId, partitions } of topics) {
      const topic = topicOf(name, topicId);
      if (!this.#topics.watchOf(topic)) continue;
      for (const { partitionIndex: partition, committedOffset, errorCode } of partitions) {
        if (errorCode !== ErrorCode.NONE || partition < 0) continue;
        const offset = reportableOffset(committedOffset);
        this.#groups.lookedUp(group, { topic, partition, tick, offset }, mayCommitElsewhere);
      }
    }
  }
}

function voidsMemberId(errorCode: number): boolean {
  return errorCode === ErrorCode.UNKNOWN_MEMBER_ID || errorCode === ErrorCode.FENCED_INSTANCE_ID;
}
