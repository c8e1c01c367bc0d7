/** What a consumer says to its group's coordinator. */
import { Connection } from './connection.ts';
import type { Consumer } from './consumer.ts';
import type { PartitionOffset } from './gateway.ts';
import type { Group } from './group.ts';
import type { Log } from './log.ts';
import type { Reading } from './reading.ts';
import type { World } from './world.ts';

interface Offset extends PartitionOffset {
  readonly reading: Reading;
}

const TRANSACTION_TIMEOUT_MS = 10_000;

export class Committer {
  readonly #world: World;
  readonly #group: Group;
  readonly #consumer: Consumer;
  readonly #member: string | undefined;
  #connection: Connection | undefined;
  #heartbeatOn: Connection | undefined;
  /** The connection of its transactional producer, which has a client id of its own. */
  #producer: Connection | undefined;
  /** Until a heartbeat or a commit follows on its connection, a lookup could be a lag exporter's. */
  #lookupIsHeld = false;
  #inTransaction = false;

  constructor(world: World, group: Group, consumer: Consumer) {
    this.#world = world;
    this.#group = group;
    this.#consumer = consumer;
    this.#member = group.isManual ? undefined : group.newMemberId(consumer);
  }

  /** Looks the offsets up and starts to read, for as long as the partitions are its own. */
  resume(logs: readonly Log[]): void {
    const group = this.#group;
    const consumer = this.#consumer;
    const wanted = (): Log[] =>
      logs.filter((log) => group.ownerOf(log) === consumer && !consumer.readingOf(log).isAssigned);
    const retry = (): void => this.#world.after(500, () => this.resume(logs));
    const asked = wanted();
    if (!consumer.isRunning || asked.length === 0) return;
    if (group.openTransactions > 0) return retry();
    if (group.keepsOwnOffsets) {
      for (const log of asked) consumer.take(log, group.offsetOn(log).stored);
      return;
    }

    const connection = this.#connect();
    if (!consumer.library.joinsApart) this.#heartbeat();
    this.#lookupIsHeld = this.#heartbeatOn !== connection;
    for (const log of asked)
      this.#world.trace?.(`${consumer.name} looks ${log.name} up on ${connection.name}`);
    const answered = connection.tapped?.lookUp(group.name, group.isTransactional);
    const { generation } = group;
    let offsets: PartitionOffset[] = [];
    const act = (): (() => void) => {
      offsets = asked.map((log) => ({ log, offset: group.offsetOn(log).stored }));
      const looks = asked.map((log) => group.offsetOn(log).look());
      return () => {
        answered!(offsets);
        const missing = offsets.filter(({ offset }) => offset < 0);
        for (let asked = 1; asked < consumer.library.lookupsOfNoOffset; asked++)
          if (missing.length > 0)
            connection.tapped?.lookUp(group.name, group.isTransactional)(missing);
        if (connection.tapped) for (const show of looks) show();
      };
    };
    connection.request(act, (isAnswered) => {
      if (!isAnswered || generation !== group.generation) return retry();
      const still = consumer.isRunning ? wanted() : [];
      for (const { log, offset } of offsets) if (still.includes(log)) consumer.take(log, offset);
    });
  }

  afterPoll(): void {
    const { random } = this.#world;
    if (random.chance(0.35)) this.#heartbeat();
    if (!random.chance(0.4)) return;
    const lags = !this.#group.isTransactional && random.chance(0.4);
    const offsets = this.#consumer.assigned.map((reading) => {
      return {
        reading,
        log: reading.log,
        offset: lags ? reading.previousPosition : reading.position,
      };
    });
    // An idle consumer commits the same offsets again, but less often.
    const isNew = ({ log, offset }: Offset): boolean => offset !== this.#group.offsetOn(log).stored;
    if (offsets.some(isNew) || random.chance(0.2)) this.#commit(offsets);
  }

  commitOffset(reading: Reading, offset: number): void {
    if (!this.#group.isTransactional) this.#commit([{ reading, log: reading.log, offset }]);
  }

  /** As it gives the partitions up. Not every application does. */
  commitLast(readings: readonly Reading[], done?: () => void): void {
    const commits = this.#world.random.chance(0.8);
    const offsets = readings.map((reading) => {
      return { reading, log: reading.log, offset: reading.position };
    });
    this.#commit(commits ? offsets : [], done);
  }

  leave(readings: readonly Reading[], left: () => void): void {
    this.commitLast(readings, () => {
      if (this.#member === undefined) return left();
      const connection = this.#connect();
      connection.tapped?.leave(this.#group.name, this.#member);
      connection.request(() => undefined, left);
    });
  }

  disconnect(hostHasDied = false): void {
    this.#connection?.close(hostHasDied);
    this.#producer?.close(hostHasDied);
  }

  #connect(): Connection {
    if (this.#connection?.isOpen) return this.#connection;
    const group = this.#group.name;
    if (this.#lookupIsHeld) this.#world.disturb({ cause: 'lookup that was never reported', group });
    this.#lookupIsHeld = false;
    if (this.#connection && this.#member === undefined) {
      // On a new connection, a consumer with no member id looks like an admin tool or a new
      // consumer.
      this.#world.disturb({ cause: 'commit with no member on a new connection', group });
    }
    return (this.#connection = new Connection(this.#world, this.#consumer));
  }

  #heartbeat(): void {
    if (this.#member === undefined || this.#heartbeatOn === this.#connect()) return;
    this.#heartbeatOn = this.#connection!;
    this.#lookupIsHeld = false;
    this.#heartbeatOn.tapped?.heartbeat(this.#group.name, this.#member);
  }

  #commit(offsets: Offset[], done?: () => void): void {
    if (offsets.length === 0 || this.#inTransaction) return done?.();
    for (const { reading } of offsets) reading.noteJumpInsideBuffer();
    if (this.#group.isTransactional) return this.#commitInTransaction(offsets, done);
    const connection = this.#connect();
    this.#lookupIsHeld = false;
    const about = { group: this.#group.name, member: this.#member, transactional: false };
    const answered = connection.tapped?.commit({ ...about, offsets });
    const store = this.#storing(offsets, 'gateway');
    const act = (): (() => void) => {
      const accepted = this.#group.accepts(this.#consumer);
      if (accepted) store();
      return () => answered!(accepted);
    };
    connection.request(act, done);
  }

  #commitInTransaction(offsets: Offset[], done?: () => void): void {
    const world = this.#world;
    const group = this.#group;
    const consumer = this.#consumer;
    if (!this.#producer?.isOpen) {
      const { name, id, software, host, direct } = consumer;
      const producerId = world.has('shared-id') ? id : `${id}-producer`;
      this.#producer = new Connection(world, { name, id: producerId, software, host, direct });
    }
    const member = group.namesMemberInTransactions ? this.#member : undefined;
    const commit = { group: group.name, member, transactional: true, offsets };
    const answered = this.#producer.tapped?.commit(commit);
    const store = this.#storing(offsets, 'transaction');
    for (const { log, offset } of offsets) {
      world.trace?.(`${consumer.name} sends ${offset} for ${log.name} in a transaction`);
      group.offsetOn(log).truth.transactions.push({ at: world.now, offset, by: consumer.party });
    }
    this.#inTransaction = true;
    group.openTransactions++;

    const end = (commits: boolean): void => {
      this.#inTransaction = false;
      group.openTransactions--;
      if (commits) store();
      else this.#rewind(offsets);
      done?.();
    };
    this.#producer.request(
      () => () => answered!(true),
      (isAnswered) => {
        world.after(world.random.between(5, 600), () => {
          const isAbandoned = !consumer.isRunning && !done;
          if (isAbandoned) world.after(TRANSACTION_TIMEOUT_MS, () => end(false));
          else end(isAnswered && !world.sometimes(0.2));
        });
      },
    );
  }

  /** After an abort, the application reads again from the group's offsets. */
  #rewind(offsets: Offset[]): void {
    this.#world.trace?.(`${this.#consumer.name} aborts its transaction`);
    for (const { reading } of offsets) reading.revoke();
    this.resume(offsets.map(({ log }) => log));
  }

  #storing(offsets: Offset[], usualRoute: 'gateway' | 'transaction'): () => void {
    const { party: by, direct } = this.#consumer;
    const route = direct ? 'direct' : usualRoute;
    const changes = offsets.map(({ log, offset, reading }) => {
      const reader = { startedAt: reading.startedAt, handed: reading.handedBelow(offset) };
      return { log, offset, by, route, reader } as const;
    });
    return () => {
      for (const change of changes) {
        if (this.#world.logs.includes(change.log)) this.#group.offsetOn(change.log).store(change);
      }
    };
  }
}
