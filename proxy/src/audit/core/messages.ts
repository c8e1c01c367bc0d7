/** The fields of Kafka's messages that the tap reads, as subsets of the wire package's types. */

/** Newer versions of a request leave the topic's name empty, and give its id. */
interface ByTopic<Partition> {
  readonly topic?: string;
  readonly topicId?: string;
  readonly partitions: readonly Partition[];
}

export interface ByName<Partition> {
  readonly name: string;
  readonly topicId?: string;
  readonly partitions: readonly Partition[];
}

export interface Answer {
  readonly errorCode: number;
}

export interface FetchRequest {
  readonly replicaId: number;
  readonly replicaState?: { readonly replicaId: number };
  readonly sessionId: number;
  readonly sessionEpoch: number;
  readonly topics: readonly ByTopic<{ readonly partition: number; readonly fetchOffset: bigint }>[];
  readonly forgottenTopicsData: readonly ByTopic<number>[];
}

export interface FetchedPartition extends Answer {
  readonly partitionIndex: number;
  readonly preferredReadReplica?: number;
  readonly records: Buffer | null;
}

export type FetchedTopic = ByTopic<FetchedPartition>;

export interface FetchResponse {
  readonly errorCode?: number;
  readonly responses: readonly FetchedTopic[];
}

export interface ListOffsetsRequest {
  readonly topics: readonly ByName<{ readonly timestamp: bigint }>[];
}

export interface ListOffsetsResponse {
  readonly topics: readonly ByName<
    Answer & { readonly partitionIndex: number; readonly offset: bigint }
  >[];
}

export interface PartitionOffset {
  readonly partitionIndex: number;
  readonly committedOffset: bigint;
}

export interface MemberRequest {
  readonly groupId: string;
  readonly memberId: string;
}

export interface CommitRequest extends MemberRequest {
  readonly topics: readonly ByName<PartitionOffset>[];
}

export interface CommitResponse {
  readonly topics: readonly ByName<Answer & { readonly partitionIndex: number }>[];
}

export interface OffsetFetchRequest {
  readonly groupId: string;
  readonly requireStable: boolean;
  readonly groups: readonly { readonly groupId: string; readonly memberId: string | null }[];
}

export interface OffsetFetchGroup extends Answer {
  readonly topics: readonly ByName<Answer & PartitionOffset>[];
}

export interface OffsetFetchResponse extends OffsetFetchGroup {
  readonly groups: readonly (OffsetFetchGroup & { readonly groupId: string })[];
}

export interface GroupHeartbeatRequest extends MemberRequest {
  readonly memberEpoch: number;
}

export interface MemberResponse extends Answer {
  readonly memberId: string | null;
}

export interface LeaveGroupRequest extends MemberRequest {
  readonly members: readonly { readonly memberId: string }[];
}

/** A request whose answer the tap wants to see. Answers come in the order of the requests. */
export interface PendingResponse<Response> {
  answered(response: Response): void;
}

/** Clamps an offset to what a report can hold. A client may fetch or commit any 64-bit number. */
export function reportableOffset(offset: bigint): number {
  return Math.min(Math.max(Number(offset), -1), Number.MAX_SAFE_INTEGER);
}
