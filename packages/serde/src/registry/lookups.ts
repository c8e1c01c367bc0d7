/**
 * Runs one lookup for each open question, however many batches wait for it.
 *
 *   first ── missing ──> confirm ── missing ──> a miss ── due again ──> repeat
 *   any kind ── the registry fails ──> retry, in the background, for as long as batches want it
 *
 * A lookup ends when it finds its answer, when its miss is final, or when nobody wants it any more.
 */
import type { OutsideSchema } from '../decoder.ts';
import type { RegistryFailure } from './failure.ts';
import { FairQueue, type Lane } from './fair-queue.ts';
import type { Question } from './question.ts';
import { PROBE_MS, type Replicas } from './replicas.ts';
import type { Get } from './resource.ts';

const MAX_RUNNING = 8;
/** A registry's follower can lag behind the replica that gave a producer its id. */
const CONFIRM_AFTER_MS = 1000;
const UNWANTED_AFTER_MS = 5000;
const TICK_MS = 50;

/** Within a lane, an earlier kind goes first. */
const KINDS = ['confirm', 'first', 'repeat', 'retry'] as const;

/** Retries share one asker's allowance, so they do not use up that of a connection. */
const RETRIES = '\0retries';

export interface Answers {
  /** Fetches and stores an answer, or returns why the registry has none. */
  fetch(question: Question, get: Get): Promise<OutsideSchema | undefined>;
  /** The earliest time to repeat a question, or undefined if it has not missed. */
  mayRepeatAt(question: Question): number | undefined;
  onMiss(question: Question, verdict: OutsideSchema): void;
  onFailure(question: Question, failure: Error): void;
}

interface Lookup {
  readonly question: Question;
  /** It stays in its lanes until it ends, even while it runs. */
  readonly lanes: Set<Lane<Lookup>>;
  kind: (typeof KINDS)[number];
  isRunning: boolean;
  notBefore: number;
  wantedAt: number;
  firstMissAt?: number;
}

export class Lookups {
  readonly #replicas: Replicas;
  readonly #answers: Answers;
  readonly #open = new Map<string, Lookup>();
  readonly #queue = new FairQueue<Lookup>();
  /** Each ends its step's wait if nothing is left to wait for. */
  readonly #waiters = new Set<() => void>();
  #running = 0;
  #nextProbeAt = 0;
  #nextSweepAt = 0;
  #ticker: NodeJS.Timeout | undefined;

  constructor(replicas: Replicas, answers: Answers) {
    this.#replicas = replicas;
    this.#answers = answers;
  }

  /**
   * Starts the lookups, and waits for those that can end soon. The others go on in the background.
   * Returns the questions for which there was room.
   */
  async ask(questions: readonly Question[], asker: string, deadline: number): Promise<Question[]> {
    if (questions.length === 0 || this.#replicas.isClosed) return [];
    const wanted: [Lane<Lookup>, Lookup][] = [];
    for (const question of questions) {
      const lane = this.#queue.lane(asker, question.id);
      const lookup = this.#want(question, lane);
      if (lookup) wanted.push([lane, lookup]);
    }
    this.#ticker ??= setInterval(() => this.#tick(), TICK_MS).unref();
    this.#startLookups();

    const mustWait = (): boolean => wanted.some(([lane, lookup]) => this.#endsSoon(lookup, lane));
    if (mustWait()) await this.#waitWhile(mustWait, deadline);
    return wanted.map(([, { question }]) => question);
  }

  close(): void {
    for (const lookup of this.#open.values()) this.#end(lookup);
    clearInterval(this.#ticker);
    this.#advance();
  }

  async #waitWhile(mustWait: () => boolean, deadline: number): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    const waiter = (): void => (mustWait() ? undefined : resolve());
    // This timer alone keeps the process alive, and only while a caller waits.
    const timer = setTimeout(resolve, Math.max(0, deadline - performance.now()));
    this.#waiters.add(waiter);
    await promise;
    this.#waiters.delete(waiter);
    clearTimeout(timer);
  }

  #want(question: Question, lane: Lane<Lookup>): Lookup | undefined {
    const open = this.#open.get(question.key);
    const lookup = open ?? this.#create(question);
    lookup.wantedAt = performance.now();
    if (lookup.kind !== 'retry' && !this.#enqueue(lookup, lane)) return open;
    this.#open.set(question.key, lookup);
    return lookup;
  }

  #create(question: Question): Lookup {
    const repeatAt = this.#answers.mayRepeatAt(question);
    const kind = repeatAt === undefined ? 'first' : 'repeat';
    const notBefore = repeatAt ?? 0;
    return { question, lanes: new Set(), kind, isRunning: false, notBefore, wantedAt: 0 };
  }

  #enqueue(lookup: Lookup, lane: Lane<Lookup>): boolean {
    const hasRoom = this.#queue.add(lane, lookup);
    if (hasRoom) lookup.lanes.add(lane);
    return hasRoom;
  }

  #leaveLanes(lookup: Lookup): void {
    for (const lane of lookup.lanes) this.#queue.remove(lane, lookup);
    lookup.lanes.clear();
  }

  #isOpen(lookup: Lookup): boolean {
    return this.#open.get(lookup.question.key) === lookup;
  }

  #end(lookup: Lookup): void {
    this.#leaveLanes(lookup);
    if (this.#isOpen(lookup)) this.#open.delete(lookup.question.key);
  }

  #endsSoon(lookup: Lookup, lane: Lane<Lookup>): boolean {
    if (!this.#isOpen(lookup) || this.#isHeldBack(lookup) || lookup.kind === 'retry') return false;
    return lookup.isRunning || !this.#queue.isThrottled(lane);
  }

  /** Whether a lookup may run only as the one probe that goes to a failing registry each second. */
  #isHeldBack({ kind }: Lookup): boolean {
    const { outage } = this.#replicas;
    return outage !== undefined && (outage.stopsRequests || kind === 'retry');
  }

  #tick(): void {
    const now = performance.now();
    if (now >= this.#nextSweepAt) {
      this.#nextSweepAt = now + 1000;
      for (const lookup of this.#open.values()) {
        if (!lookup.isRunning && now - lookup.wantedAt > UNWANTED_AFTER_MS) this.#end(lookup);
      }
      this.#queue.forgetIdleLanes();
    }
    this.#advance();
    if (!this.#queue.isIdle) return;
    clearInterval(this.#ticker);
    this.#ticker = undefined;
  }

  #advance(): void {
    this.#startLookups();
    for (const waiter of this.#waiters) waiter();
  }

  #startLookups(): void {
    while (this.#running < MAX_RUNNING) {
      const now = performance.now();
      if (this.#replicas.outage?.stopsRequests && now < this.#nextProbeAt) return;
      const turn = this.#queue.startTurn((lookups) => this.#choose(lookups, now));
      if (turn === undefined) return;
      const [lane, lookup] = turn;
      if (this.#isHeldBack(lookup)) this.#nextProbeAt = now + PROBE_MS;
      void this.#run(lookup, lane);
    }
  }

  #choose(lookups: Iterable<Lookup>, now: number): Lookup | undefined {
    let best: Lookup | undefined;
    for (const lookup of lookups) {
      if (lookup.isRunning || now < lookup.notBefore) continue;
      if (now < this.#nextProbeAt && this.#isHeldBack(lookup)) continue;
      if (!best || KINDS.indexOf(lookup.kind) < KINDS.indexOf(best.kind)) best = lookup;
    }
    return best;
  }

  /** An overdue lookup gives up its turn and is retried, but its late answer still counts. */
  async #run(lookup: Lookup, lane: Lane<Lookup>): Promise<void> {
    const startedAt = performance.now();
    let hasTurn = true;
    const endTurn = (isFound: boolean, failure?: Error): void => {
      if (hasTurn) {
        hasTurn = false;
        lookup.isRunning = false;
        this.#running--;
        this.#queue.endTurn(lane, isFound);
        if (failure) this.#retryLater(lookup, failure, startedAt + PROBE_MS);
      }
      this.#advance();
    };
    const onOverdue = (failure: RegistryFailure): void => endTurn(false, failure);

    lookup.isRunning = true;
    this.#running++;
    try {
      const get: Get = (resource) => this.#replicas.get(resource, onOverdue);
      const miss = await this.#answers.fetch(lookup.question, get);
      if (miss) this.#confirm(lookup, miss);
      else this.#end(lookup);
      endTurn(miss === undefined);
    } catch (error) {
      endTurn(false, error as Error);
    }
  }

  #confirm(lookup: Lookup, miss: OutsideSchema): void {
    if (!this.#isOpen(lookup)) return;
    const now = performance.now();
    lookup.firstMissAt ??= now;
    lookup.notBefore = lookup.firstMissAt + CONFIRM_AFTER_MS;
    if (lookup.kind === 'repeat' || now >= lookup.notBefore) {
      this.#answers.onMiss(lookup.question, miss);
      this.#end(lookup);
    } else {
      lookup.kind = 'confirm';
    }
  }

  #retryLater(lookup: Lookup, failure: Error, notBefore: number): void {
    if (!this.#isOpen(lookup)) return;
    this.#answers.onFailure(lookup.question, failure);
    lookup.kind = 'retry';
    lookup.notBefore = notBefore;
    if (this.#replicas.outage) this.#nextProbeAt = Math.max(this.#nextProbeAt, notBefore);
    // It joins the back of the lane, so that one id which always fails cannot take every probe.
    this.#leaveLanes(lookup);
    if (!this.#enqueue(lookup, this.#queue.lane(RETRIES, lookup.question.id))) this.#end(lookup);
  }
}
