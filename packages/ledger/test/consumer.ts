/** A client in a script. Each step is reported at once, as the proxy that it uses would report it. */
import type { PositionFact, StreamFact } from '@kafka-gatekeeper/audit';
import type { Proxy, Script } from './script.ts';

export interface ConsumerOptions {
  id?: string;
  software?: string;
  group?: string;
  /** False for admin tools, manual assignment and readers with no group. */
  isMember?: boolean;
  via?: string;
}

interface Connection {
  proxy: Proxy;
  number: number;
}

/** Like a real client, it has one connection to its group's coordinator and another to the leader. */
export class Consumer {
  readonly group: string;
  /** It can be changed between steps. */
  readonly client: { id: string; software?: string };
  readonly #script: Script;
  readonly #member: string | undefined;
  #coordinator: Connection;
  #leader: Connection;
  #stream: StreamFact | undefined;

  constructor(script: Script, member: string, options: ConsumerOptions) {
    const { id = 'app', software, group = 'warehouse', isMember = true, via = 'a' } = options;
    this.group = group;
    this.client = { id, software };
    this.#script = script;
    this.#member = isMember ? member : undefined;
    this.#coordinator = this.#connect(via);
    this.#leader = this.#connect(via);
  }

  lookUp(offset = this.#script.committed.get(this.group) ?? -1) {
    if (this.#member) this.#script.members.add(this);
    this.position('lookup', offset);
    return this;
  }

  commit(offset: number) {
    this.#script.committed.set(this.group, offset);
    this.position('commit', offset);
    return this;
  }

  /** Its producer sends the offset in a transaction. */
  transact(offset: number, outcome: 'commits' | 'aborts') {
    if (outcome === 'commits') this.#script.committed.set(this.group, offset);
    const producer = this.#connect(this.#coordinator.proxy.name);
    this.position('transaction', offset, producer, { id: 'producer' });
    return this;
  }

  position(
    event: PositionFact['event'],
    offset: number,
    { proxy, number } = this.#coordinator,
    client = this.client,
  ) {
    const who = { client: 0, connection: number, group: this.group, member: this.#member };
    return proxy.report(client, { positions: [{ ...who, tick: ++proxy.tick, event, offset }] });
  }

  /** ListOffsets tells it where the log begins or ends. */
  askFor(where: 'start' | 'end') {
    const { proxy } = this.#leader;
    const answer = { offset: this.#script.log[where], earliest: where === 'start' || undefined };
    const listing = { client: 0, tick: ++proxy.tick, ...answer };
    proxy.report(this.client, { listings: [listing] });
    return this;
  }

  /** It fetches at `begin`, is sent all up to `end`, and asks for more. */
  read(begin: number, end: number, more: Partial<StreamFact> = {}) {
    return this.receive(begin, end, more).receive(end, end);
  }

  /** It fetches at `begin`, and is sent all up to `end`. */
  receive(begin: number, end: number, more: Partial<StreamFact> = {}) {
    const { log } = this.#script;
    const stream = this.#ask(begin);
    if (begin < end) {
      stream.end = Math.max(stream.end, end);
      stream.leader_epoch = log.epochAt(stream.end - 1);
    }
    stream.midstream ||= more.midstream;
    stream.out_of_range = more.out_of_range;
    this.#report({ runs: begin < end ? [log.run(begin, end)] : undefined, ...more });
    return this;
  }

  /** It closes its connection to the leader, and makes a new one. */
  reconnect(via = this.#leader.proxy.name) {
    if (this.#stream && this.#leader.proxy.isHeard)
      this.#report({ state: 'closed', closed_tick: ++this.#leader.proxy.tick });
    this.#stream = undefined;
    this.#leader = this.#connect(via);
    return this;
  }

  /** It makes both of its connections anew, through another proxy. */
  moveTo(via: string) {
    this.#coordinator = this.#connect(via);
    return this.reconnect(via);
  }

  /** It stops without a word to its group. */
  crash() {
    this.#script.members.delete(this);
    return this.reconnect();
  }

  close() {
    if (this.#member) this.position('leave', -1);
    return this.crash();
  }

  #connect(via: string): Connection {
    const proxy = this.#script.proxy(via);
    return { proxy, number: ++proxy.connections };
  }

  #ask(offset: number): StreamFact {
    const { proxy, number: connection } = this.#leader;
    const tick = ++proxy.tick;
    const stream = this.#stream;
    if (stream && stream.asked <= offset && offset <= stream.end) {
      if (offset > stream.asked) [stream.asked, stream.last_tick] = [offset, tick];
      return stream;
    }
    if (stream) this.#report({ state: 'resting' });
    const ticks = { first_tick: tick, last_tick: tick };
    const offsets = { begin: offset, asked: offset, end: offset };
    return (this.#stream = { client: 0, connection, ...ticks, ...offsets, state: 'fetching' });
  }

  #report(more: Partial<StreamFact>) {
    this.#leader.proxy.report(this.client, { streams: [{ ...this.#stream!, ...more }] });
  }
}
