/** One group's offset on one partition, and what each change of it adds to the truth. */
import { GroupTruth, NEVER, type Entry, type Party } from '../oracle/truth.ts';
import type { Log } from './log.ts';
import type { World } from './world.ts';

export interface Change {
  readonly offset: number;
  readonly by: Party;
  readonly route: 'gateway' | 'transaction' | 'direct';
  readonly isBlind?: boolean;
  /** Left out for an admin tool. */
  readonly reader?: {
    /** Where its first fetch was answered. */
    readonly startedAt: number | undefined;
    /** What its application had been handed below the offset when it sent the commit. */
    readonly handed: readonly Entry[];
  };
}

export class CommittedOffset {
  readonly truth: GroupTruth;
  /** As OffsetFetch answers: negative means none. */
  stored = -1;
  readonly #world: World;
  readonly #log: Log;
  #storedAt = 0;
  /** The last value that the gateway or the auditor is sure of. */
  #shown: number | undefined;
  /** Vouched for since then, in a transaction or around the gateway. */
  #unshown: Entry[] = [];

  constructor(world: World, log: Log, group: string, required: boolean) {
    this.#world = world;
    this.#log = log;
    this.truth = new GroupTruth(group, required);
    log.truth.groups.set(group, this.truth);
  }

  store({ offset, by, route, reader, isBlind = false }: Change): void {
    const { truth } = this;
    const { now } = this.#world;
    if (offset !== this.stored) this.#world.settleIn(20_000);
    this.#world.trace?.(
      `${by.name} sets ${truth.name} on ${this.#log.name} to ${offset} (${route})`,
    );
    this.stored = offset;
    this.#storedAt = now;
    if (offset < 0) return;

    if (route === 'gateway') [this.#shown, this.#unshown] = [offset, []];
    for (const entry of reader?.handed ?? []) {
      const fate = truth.fateOf(entry);
      if (fate.vouchedAt === NEVER) {
        fate.vouchedAt = now;
        fate.vouchedAroundGateway = route === 'direct';
      }
      if (route === 'gateway') fate.vouchShownAt = Math.min(fate.vouchShownAt, now);
      else this.#unshown.push(entry);
    }

    if (truth.owesFrom === NEVER) truth.owesFrom = Math.min(reader?.startedAt ?? offset, offset);
    truth.lowestPosition = Math.min(truth.lowestPosition, offset);
    const commit = { at: now, offset, by, isReset: !reader, isBlind, isPlain: route === 'gateway' };
    const from = truth.commits.at(-1)?.offset ?? truth.lowestPosition;
    for (const entry of this.#log.entries.slice(from, offset)) {
      const fate = truth.fateOf(entry);
      if (fate.vouchedAt === NEVER) fate.passes.push(commit);
    }
    truth.commits.push(commit);
  }

  /** Somebody looks it up. What this returns is called if the auditor gets to hear of that. */
  look(): () => void {
    const { stored } = this;
    const unshown = this.#unshown;
    const count = unshown.length;
    return () => {
      if (stored < 0 || stored === this.#shown) return;
      if (unshown === this.#unshown) this.#shown = stored;
      for (const entry of unshown.slice(0, count)) {
        const fate = this.truth.fateOf(entry);
        if (entry.offset < stored) fate.vouchShownAt = Math.min(fate.vouchShownAt, this.#world.now);
      }
    };
  }

  /** Notes the age of the oldest uncommitted record. A commit covers none that is written after it. */
  noteWait(): void {
    const { entries, start } = this.#log;
    let first = Math.min(Math.max(this.stored, start), entries.length);
    while (first > start && entries[first - 1]!.writtenAt > this.#storedAt) first--;
    for (let offset = first; offset < entries.length; offset++) {
      const { kind, compacted, writtenAt } = entries[offset]!;
      if (kind !== 'record' || compacted) continue;
      this.truth.longestWaitMs = Math.max(this.truth.longestWaitMs, this.#world.now - writtenAt);
      return;
    }
  }
}
