/** Follows one connection's group members, and notes their lookups, commits and leaves. */
import type { WaitingLookups } from './waiting-lookups.ts';
import { entriesFor, isGroupName, shortId } from './names.ts';
import type { Note, PositionNote } from './notes.ts';
import type { ConnectionScope } from './shared.ts';
import type { TopicRef } from './topics.ts';

const ENTRIES_PER_MEMBER = 4;
const ENTRIES_PER_TOPIC = 2;

interface Member {
  readonly id: string;
  /**
   * The audited partitions that the member has looked up or committed. A leave is noted on each.
   */
  readonly byTopic: Map<string, { readonly topic: TopicRef; readonly partitions: Set<number> }>;
  entries: number;
}

export type GroupOffset = Pick<PositionNote, 'topic' | 'partition' | 'tick' | 'offset' | 'thinned'>;

export class Groups {
  readonly #scope: ConnectionScope;
  readonly #held: WaitingLookups;
  readonly #members = new Map<string, Member>();
  #positions: PositionNote[] = [];

  constructor(scope: ConnectionScope, held: WaitingLookups) {
    this.#scope = scope;
    this.#held = held;
  }

  /**
   * Records that the coordinator has accepted the member id on this connection. If the tap has no
   * room to remember the member, its lookups wait for its next heartbeat, and its leave goes
   * unreported as if it had crashed.
   */
  joined(group: string, memberId: string): void {
    if (memberId === '' || !isGroupName(group)) return;
    const id = shortId(memberId);
    if (this.#members.get(group)?.id !== id) {
      this.#forgetMember(group);
      const entries = ENTRIES_PER_MEMBER + entriesFor(group);
      if (this.#scope.extras.takeIfRoom(entries)) {
        this.#members.set(group, { id, byTopic: new Map(), entries });
      }
      if (this.#held.hasForgotten) this.#scope.account.drop();
    }
    for (const lookup of this.#held.release(group)) this.#note('lookup', group, id, lookup);
  }

  hasMember(group: string): boolean {
    return this.#members.has(group);
  }

  /**
   * Forgets a member id that the coordinator has rejected. The client may rejoin under a new one.
   */
  expelled(group: string, memberId: string): void {
    if (this.#members.get(group)?.id === shortId(memberId)) this.#forgetMember(group);
  }

  left(group: string, memberId: string, tick: number): void {
    // A member may leave before its first heartbeat.
    if (!this.#members.has(group)) this.joined(group, memberId);
    const member = this.#members.get(group);
    // A static member may leave by its instance id alone.
    if (!member || (memberId !== '' && member.id !== shortId(memberId))) return;
    this.#forgetMember(group);
    for (const { topic, partitions } of member.byTopic.values()) {
      for (const partition of partitions) {
        this.#note('leave', group, member.id, { topic, partition, tick, offset: -1 });
      }
    }
  }

  /**
   * Records a lookup, or holds it until the connection's member id is known. With
   * `mayCommitElsewhere` a held lookup is also reported at once, since the member id may never
   * appear on this connection.
   */
  lookedUp(group: string, position: GroupOffset, mayCommitElsewhere: boolean): void {
    const member = this.#members.get(group)?.id;
    if (member !== undefined || mayCommitElsewhere) this.#note('lookup', group, member, position);
    if (member !== undefined) return;
    this.#scope.shared.risingCommits.end(group, this.#nameOf(position), position.partition);
    this.#held.hold(group, { ...position, reported: mayCommitElsewhere });
  }

  /**
   * Call this once for each accepted commit, before `committed`. Returns the member id to report.
   */
  committing(group: string, memberId: string, inTransaction: boolean): string | undefined {
    if (memberId !== '') {
      // A transactional commit comes on the producer's connection, which is not the member's own.
      if (!inTransaction) this.joined(group, memberId);
      return shortId(memberId);
    }
    for (const lookup of this.#held.release(group)) {
      if (!lookup.reported) this.#note('lookup', group, undefined, lookup);
    }
    return undefined;
  }

  committed(
    event: 'commit' | 'transaction',
    group: string,
    member: string | undefined,
    position: GroupOffset,
  ): void {
    // A negative commit clears the group's offset, so the next commit does not follow from the
    // last.
    if (position.offset < 0) {
      return this.#scope.shared.risingCommits.end(
        group,
        this.#nameOf(position),
        position.partition,
      );
    }
    this.#note(event, group, member, position);
  }

  cut(notes: Note[]): void {
    for (const position of this.#positions) notes.push(position);
    this.#positions = [];
  }

  /** Discards unreported lookups, commits and leaves. The caller releases their memory budget. */
  forgetPositions(): void {
    for (const position of this.#positions) {
      this.#scope.shared.risingCommits.end(
        position.group,
        this.#nameOf(position),
        position.partition,
      );
    }
    this.#positions = [];
  }

  forgetMembers(): void {
    this.#members.clear();
  }

  #note(
    event: PositionNote['event'],
    group: string,
    member: string | undefined,
    { topic, partition, tick, offset, thinned }: GroupOffset,
  ): void {
    const { shared, source, account } = this.#scope;
    const kind = 'position';
    const note: PositionNote = {
      kind,
      source,
      topic,
      partition,
      event,
      group,
      member,
      tick,
      offset,
      thinned,
    };
    const name = this.#nameOf(note);
    const isCommit = event === 'commit' || event === 'transaction';
    if (!isCommit) shared.risingCommits.end(group, name, partition);
    else if (shared.risingCommits.absorb(note, name)) return;
    if (!account.takeUntilFlush(entriesFor(group))) return;
    if (isCommit) shared.risingCommits.add(note, name);
    this.#positions.push(note);
    this.#remember(note);
    // An offset of -1 does not prove that the topic exists: an unknown topic gets the same answer.
    shared.topics.use(topic, offset >= 0);
  }

  #remember({ group, member: id, topic, partition }: PositionNote): void {
    const member = this.#members.get(group);
    if (!member || member.id !== id) return;
    const known = member.byTopic.get(topic.key);
    if (known?.partitions.has(partition)) return;
    const entries = known ? 1 : 1 + ENTRIES_PER_TOPIC;
    if (!this.#scope.extras.takeIfRoom(entries)) return;
    member.entries += entries;
    if (known) known.partitions.add(partition);
    else member.byTopic.set(topic.key, { topic, partitions: new Set([partition]) });
  }

  #forgetMember(group: string): void {
    const member = this.#members.get(group);
    if (!member) return;
    this.#members.delete(group);
    this.#scope.extras.release(member.entries);
  }

  #nameOf({ topic }: GroupOffset): string {
    return this.#scope.shared.topics.nameOf(topic) ?? topic.key;
  }
}
