/** One client connection, as the tap sees it. Each method takes a request when it arrives. */
import type { Client } from '@kafka-gatekeeper/audit';
import { Account, type Allowance } from './allowance.ts';
import { Fetches, type FetchExchange } from './fetches.ts';
import { GroupRequests } from './group-requests.ts';
import { Groups } from './groups.ts';
import { HeldLookups } from './held-lookups.ts';
import { Listings } from './listings.ts';
import type * as Kafka from './messages.ts';
import { shortId } from './names.ts';
import type { Note, Source } from './notes.ts';
import { Produced, type StoredBatch } from './produced.ts';
import type { Shared } from './shared.ts';

/** It is read at the connection's first request, which comes after the login. */
export interface Peer {
  readonly principal?: string;
  readonly software?: string;
  /** Given only where it is known to be true. */
  readonly address?: string;
}

export interface Allowances {
  readonly facts: Allowance<Connection>;
  readonly extras: Allowance<Connection>;
  readonly heldLookups: Allowance<Connection>;
}

type ClientId = string | null;

export class Connection {
  readonly client: Client = { id: '' };
  readonly #peer: Peer;
  readonly #shared: Shared;
  readonly #source: Source;
  readonly #account: Account<Connection>;
  readonly #extras: Account<Connection>;
  readonly #heldAccount: Account<Connection>;
  readonly #fetches: Fetches;
  readonly #groups: Groups;
  readonly #groupRequests: GroupRequests;
  readonly #listings: Listings;
  readonly #produced: Produced;
  #identified = false;

  constructor(shared: Shared, allowances: Allowances, number: number, peer: Peer) {
    const { facts, extras, heldLookups } = allowances;
    this.#peer = peer;
    this.#shared = shared;
    this.#account = new Account<Connection>(facts, this, () => this.#forgetFacts());
    this.#extras = new Account<Connection>(extras, this, () => this.#forgetExtras());
    this.#heldAccount = new Account<Connection>(heldLookups, this, () => held.forgetAll());
    const held = new HeldLookups(this.#heldAccount, heldLookups.perAccount);
    const { revision } = shared.topics.watched;
    this.#source = { client: this.client, connection: number, revision };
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
  ): Kafka.Exchange<Kafka.ListOffsetsResponse> | undefined {
    return this.#listings.request(request, this.#tick(clientId));
  }

  offsetFetch(
    clientId: ClientId,
    request: Kafka.OffsetFetchRequest,
    version: number,
  ): Kafka.Exchange<Kafka.OffsetFetchResponse> {
    return this.#groupRequests.offsetFetch(request, version, this.#tick(clientId));
  }

  offsetCommit(
    clientId: ClientId,
    request: Kafka.CommitRequest,
  ): Kafka.Exchange<Kafka.CommitResponse> | undefined {
    return this.#groupRequests.commit('commit', request, this.#tick(clientId));
  }

  txnOffsetCommit(
    clientId: ClientId,
    request: Kafka.CommitRequest,
  ): Kafka.Exchange<Kafka.CommitResponse> | undefined {
    return this.#groupRequests.commit('transaction', request, this.#tick(clientId));
  }

  joinGroup(
    clientId: ClientId,
    { groupId }: { readonly groupId: string },
  ): Kafka.Exchange<Kafka.MemberResponse> {
    return this.groupHeartbeat(clientId, { groupId, memberId: '', memberEpoch: 0 });
  }

  /** Heartbeat and SyncGroup. */
  heartbeat(
    clientId: ClientId,
    { groupId, memberId }: Kafka.MemberRequest,
  ): Kafka.Exchange<Kafka.Answer> {
    this.#tick(clientId);
    return {
      answered: ({ errorCode }) =>
        this.#groupRequests.memberAnswered({ groupId, memberId }, errorCode),
    };
  }

  /** ConsumerGroupHeartbeat and StreamsGroupHeartbeat. A negative epoch leaves the group. */
  groupHeartbeat(
    clientId: ClientId,
    { groupId, memberId, memberEpoch }: Kafka.GroupHeartbeatRequest,
  ): Kafka.Exchange<Kafka.MemberResponse> {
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

  /** The client has given up its partitions, whatever the answer. Commits may still be ahead of it. */
  leaveGroup(clientId: ClientId, request: Kafka.LeaveGroupRequest): Kafka.Exchange<unknown> {
    const tick = this.#tick(clientId);
    const { groupId, members } = request;
    // A tool that removes several members is none of them.
    if (members.length > 1) return { answered: () => {} };
    const { memberId } = members[0] ?? request;
    return { answered: () => this.#groups.left(groupId, memberId, tick) };
  }

  produced(clientId: ClientId, batch: StoredBatch): void {
    this.#tick(clientId);
    this.#produced.add(batch);
  }

  /** The broker has answered something that the tap could not read. */
  missed(clientId: ClientId): void {
    this.#tick(clientId);
    this.#fetches.lose();
    this.#account.drop();
  }

  /** Nothing more reaches the client. Answers to its commits may still come, and they count. */
  close({ byClient = true } = {}): void {
    if (this.#fetches.closed) return;
    this.#fetches.closed = true;
    if (byClient) this.#source.closedTick = ++this.#shared.tick;
  }

  /** Adds its notes for a flush, and returns whether anything has gone unrecorded. */
  cut(notes: Note[]): boolean {
    const { closed, streams } = this.#fetches;
    const dropped = this.#account.dropped || this.#extras.dropped;
    this.#produced.cut(notes);
    streams.cut(notes, closed);
    this.#groups.cut(notes);
    this.#listings.cut(notes);
    for (const account of [this.#account, this.#extras, this.#heldAccount]) {
      if (closed) account.clear();
      account.flushed();
    }
    return dropped;
  }

  reportAgain(): void {
    this.#fetches.streams.reportAgain();
  }

  /** No client changes its id on a connection. Keeping the first bounds the clients of a flush. */
  #tick(clientId: ClientId): number {
    if (!this.#identified) {
      this.#identified = true;
      this.client.id = shortId(clientId ?? '');
      for (const field of ['principal', 'software', 'address'] as const) {
        const value = this.#peer[field];
        if (value !== undefined) this.client[field] = shortId(value);
      }
    }
    if (!this.#account.hasSpare || !this.#extras.hasSpare) this.#shared.hurry();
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
