/**
 * One client connection, as the tap sees it. Each request is passed to the method of its name when
 * it arrives, and the broker's response to the object that the method returns.
 */
import type { Client } from '@kafka-gatekeeper/audit';
import { Account, type MemoryBudget } from './memory-budget.ts';
import { Fetches, type FetchExchange } from './fetches.ts';
import { GroupRequests } from './group-requests.ts';
import { Groups } from './groups.ts';
import { WaitingLookups } from './waiting-lookups.ts';
import { Listings } from './listings.ts';
import type * as Kafka from './messages.ts';
import { shortId } from './names.ts';
import type { Note, NoteSource } from './notes.ts';
import { Produced, type StoredBatch } from './produced.ts';
import type { TapState } from './shared.ts';

/** Who is connected. The tap reads these fields at the first request, which follows the login. */
export interface Peer {
  readonly principal?: string;
  readonly software?: string;
  /** The client's IP address. It is left out where a load balancer may have replaced it. */
  readonly address?: string;
}

/** A connection's number, and the policies' revision when it was opened. */
export type Opened = Pick<NoteSource, 'connection' | 'revision'>;

export interface MemoryBudgets {
  readonly facts: MemoryBudget<TappedConnection>;
  readonly extras: MemoryBudget<TappedConnection>;
  readonly waitingLookups: MemoryBudget<TappedConnection>;
}

type ClientId = string | null;

export class TappedConnection {
  readonly client: Client = { id: '' };
  readonly #peer: Peer;
  readonly #shared: TapState;
  readonly #source: NoteSource;
  readonly #account: Account<TappedConnection>;
  readonly #extras: Account<TappedConnection>;
  readonly #waitingAccount: Account<TappedConnection>;
  readonly #fetches: Fetches;
  readonly #groups: Groups;
  readonly #groupRequests: GroupRequests;
  readonly #listings: Listings;
  readonly #produced: Produced;
  #identified = false;

  constructor(shared: TapState, budgets: MemoryBudgets, opened: Opened, peer: Peer) {
    const { facts, extras, waitingLookups } = budgets;
    this.#peer = peer;
    this.#shared = shared;
    this.#account = new Account<TappedConnection>(facts, this, () => this.#forgetFacts());
    this.#extras = new Account<TappedConnection>(extras, this, () => this.#forgetExtras());
    this.#waitingAccount = new Account<TappedConnection>(waitingLookups, this, () =>
      held.forgetAll(),
    );
    const held = new WaitingLookups(this.#waitingAccount, waitingLookups.perAccount);
    this.#source = { client: this.client, ...opened };
    const scope = { shared, source: this.#source, account: this.#account, extras: this.#extras };
    this.#fetches = new Fetches(scope);
    this.#groups = new Groups(scope, held);
    this.#groupRequests = new GroupRequests(this.#groups, shared.topics);
    this.#listings = new Listings(scope);
    this.#produced = new Produced(scope);
  }

  fetch(clientId: ClientId, request: Kafka.FetchRequest): FetchExchange | undefined {
    this.#listings.hasFetched = true;
    return this.#fetches.request(request, this.#tick(clientId));
  }

  listOffsets(
    clientId: ClientId,
    request: Kafka.ListOffsetsRequest,
  ): Kafka.PendingResponse<Kafka.ListOffsetsResponse> | undefined {
    return this.#listings.request(request, this.#tick(clientId));
  }

  offsetFetch(
    clientId: ClientId,
    request: Kafka.OffsetFetchRequest,
    version: number,
  ): Kafka.PendingResponse<Kafka.OffsetFetchResponse> {
    return this.#groupRequests.offsetFetch(request, version, this.#tick(clientId));
  }

  offsetCommit(
    clientId: ClientId,
    request: Kafka.CommitRequest,
  ): Kafka.PendingResponse<Kafka.CommitResponse> | undefined {
    return this.#groupRequests.commit('commit', request, this.#tick(clientId));
  }

  txnOffsetCommit(
    clientId: ClientId,
    request: Kafka.CommitRequest,
  ): Kafka.PendingResponse<Kafka.CommitResponse> | undefined {
    return this.#groupRequests.commit('transaction', request, this.#tick(clientId));
  }

  joinGroup(
    clientId: ClientId,
    { groupId }: { readonly groupId: string },
  ): Kafka.PendingResponse<Kafka.MemberResponse> {
    return this.groupHeartbeat(clientId, { groupId, memberId: '', memberEpoch: 0 });
  }

  /** Takes a Heartbeat or a SyncGroup request. */
  heartbeat(
    clientId: ClientId,
    { groupId, memberId }: Kafka.MemberRequest,
  ): Kafka.PendingResponse<Kafka.Answer> {
    this.#tick(clientId);
    return {
      answered: ({ errorCode }) =>
        this.#groupRequests.memberAnswered({ groupId, memberId }, errorCode),
    };
  }

  /** Takes a ConsumerGroupHeartbeat or StreamsGroupHeartbeat. A negative epoch means a leave. */
  groupHeartbeat(
    clientId: ClientId,
    { groupId, memberId, memberEpoch }: Kafka.GroupHeartbeatRequest,
  ): Kafka.PendingResponse<Kafka.MemberResponse> {
    const tick = this.#tick(clientId);
    if (memberEpoch < 0) return { answered: () => this.#groups.left(groupId, memberId, tick) };
    return {
      answered: (response) => {
        // A new member may leave it to the coordinator to choose its id.
        const member = { groupId, memberId: response.memberId || memberId };
        this.#groupRequests.memberAnswered(member, response.errorCode);
      },
    };
  }

  /**
   * A client that leaves has given up its partitions, whatever the coordinator answers. The leave
   * is still noted only with the answer, so that the commits sent before it are noted first.
   */
  leaveGroup(clientId: ClientId, request: Kafka.LeaveGroupRequest): Kafka.PendingResponse<unknown> {
    const tick = this.#tick(clientId);
    const { groupId, members } = request;
    // Only an admin tool removes several members at once, and the tool is none of those members.
    if (members.length > 1) return { answered: () => {} };
    const { memberId } = members[0] ?? request;
    return { answered: () => this.#groups.left(groupId, memberId, tick) };
  }

  produced(clientId: ClientId, batch: StoredBatch): void {
    this.#tick(clientId);
    this.#produced.add(batch);
  }

  /**
   * Records that the tap could not read a request or its response, so reports will be incomplete.
   */
  missed(clientId: ClientId): void {
    this.#tick(clientId);
    this.#fetches.lose();
    this.#account.drop();
  }

  /**
   * Stops following fetches. Commits that the broker answers after the close are still reported.
   */
  close({ byClient = true } = {}): void {
    if (this.#fetches.closed) return;
    this.#fetches.closed = true;
    if (byClient) this.#source.closedTick = ++this.#shared.tick;
  }

  /**
   * Moves all that the connection has collected for the next flush into `notes`. Returns whether
   * any of its traffic went unrecorded.
   */
  cut(notes: Note[]): boolean {
    const { closed, streams } = this.#fetches;
    const dropped = this.#account.dropped || this.#extras.dropped;
    this.#produced.cut(notes);
    streams.cut(notes, closed);
    this.#groups.cut(notes);
    this.#listings.cut(notes);
    for (const account of [this.#account, this.#extras, this.#waitingAccount]) {
      if (closed) account.clear();
      account.flushed();
    }
    return dropped;
  }

  reportAgain(): void {
    this.#fetches.streams.reportAgain();
  }

  /**
   * Returns the next tick, which orders requests, and identifies the client at its first request.
   * No library changes its client id on a connection, and keeping only the first id limits how many
   * clients a flush can name.
   */
  #tick(clientId: ClientId): number {
    if (!this.#identified) {
      this.#identified = true;
      this.client.id = shortId(clientId ?? '');
      for (const field of ['principal', 'software', 'address'] as const) {
        const value = this.#peer[field];
        if (value !== undefined) this.client[field] = shortId(value);
      }
    }
    if (!this.#account.isUnderHalfFull || !this.#extras.isUnderHalfFull) this.#shared.flushEarly();
    return ++this.#shared.tick;
  }

  #forgetFacts(): void {
    this.#fetches.streams.forgetAll();
    this.#groups.forgetPositions();
    this.#listings.forgetAll();
  }

  #forgetExtras(): void {
    this.#fetches.streams.forgetRuns();
    this.#groups.forgetMembers();
    this.#produced.forgetAll();
  }
}
