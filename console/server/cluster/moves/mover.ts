/**
 * Starts and cancels moves. A move is a set of partition reassignments with an optional throttle.
 * It is written to the journal topic before Kafka is changed, so that the `MoveSupervisor` of any
 * auditor replica can finish it.
 */
import { randomBytes } from 'node:crypto';
import { partitionKey } from '@kafka-gatekeeper/kafka';
import { messageOf } from '@kafka-gatekeeper/wire';
import type { StoredMove } from '@kafka-gatekeeper/stored/console-journal';
import { HttpError } from '../../http/http-error.ts';
import type { ConsoleJournal } from '../../journal/journal.ts';
import type { ClusterAdmin } from '../admin.ts';
import type { ClusterView } from '../cluster-view.ts';
import { planMove, sameOrder } from './planner.ts';
import { isMoveActive } from './progress.ts';
import type { NewMove } from './schemas.ts';
import { settingsToRestore, rateSettings, throttleFor, type ResourceConfig } from './throttle.ts';

export class Mover {
  readonly #view: ClusterView;
  readonly #admin: ClusterAdmin;
  readonly #journal: ConsoleJournal;

  constructor(view: ClusterView, admin: ClusterAdmin, journal: ConsoleJournal) {
    this.#view = view;
    this.#admin = admin;
    this.#journal = journal;
  }

  find(id: string): StoredMove {
    const move = this.#journal.moves.get(id);
    if (move) return move;
    throw new HttpError(
      this.#journal.staleness().stale ? 503 : 404,
      `no move ${JSON.stringify(id)} is known`,
    );
  }

  async start(
    { title, partitions: targets, throttle }: NewMove,
    startedBy: string,
  ): Promise<StoredMove> {
    this.#requireNoEarlierMove(undefined);
    const layout = await this.#view.layout.fresh();
    const { partitions } = planMove(layout, { kind: 'manual', partitions: targets });
    const outdated = targets.find(
      (each) =>
        each.from && !sameOrder(each.from, layout.partitions.get(partitionKey(each))!.replicas),
    );
    if (outdated)
      throw new HttpError(
        409,
        `${partitionKey(outdated)} has changed since the plan was made. Plan again`,
      );
    if (partitions.length === 0)
      throw new HttpError(400, 'every partition is already where it should go', 'partitions');

    // This call fails early if an ACL forbids listing reassignments. Without that list,
    // `MoveSupervisor` could never see the move end.
    await this.#admin.reassignments();
    const online = layout.brokers.filter((each) => each.online).map(({ id }) => id);
    const limits = throttle === null ? [] : throttleFor(partitions, throttle, online);
    const unrestored = [...this.#journal.moves.values()].flatMap(({ restore }) => restore);
    const restore = await settingsToRestore(this.#admin, limits, unrestored);
    const id = randomBytes(6).toString('hex');
    const move: StoredMove = {
      id,
      title,
      state: 'starting',
      startedBy,
      startedAt: Date.now(),
      throttle,
      partitions,
      restore,
    };
    await this.#save(move);
    try {
      this.#requireNoEarlierMove(id);
    } catch (error) {
      await this.#save({
        ...move,
        state: 'failed',
        error: messageOf(error),
        endedAt: Date.now(),
        restore: [],
      });
      throw error;
    }
    return this.#launch(move, limits);
  }

  /** Saves the move as `cancelling`. Any auditor's `MoveSupervisor` then cancels it in Kafka. */
  cancel(id: string, cancelledBy: string): Promise<StoredMove> {
    return this.#save({ ...this.#running(id), state: 'cancelling', cancelledBy });
  }

  async changeThrottle(id: string, throttle: number): Promise<StoredMove> {
    const move = this.#running(id);
    if (move.restore.length === 0)
      throw new HttpError(409, 'this move has no throttle to change', 'throttle');
    const brokers = move.restore.filter(({ kind }) => kind === 'broker');
    try {
      for (const broker of brokers) await this.#admin.configure(broker, rateSettings(throttle));
    } finally {
      // If the move ended meanwhile, its throttle may have been removed before the new rate was
      // set. Saving `restore` again makes `MoveSupervisor` remove the new rate.
      const now = this.find(id);
      await this.#save({ ...now, throttle, restore: move.restore });
    }
    return this.find(id);
  }

  /** Sets the throttle and starts the reassignments. If Kafka refuses any, all are cancelled. */
  async #launch(move: StoredMove, limits: readonly ResourceConfig[]): Promise<StoredMove> {
    try {
      for (const limit of limits) await this.#admin.configure(limit, limit.settings);
      const { refusal } = await this.#admin.reassign(
        move.partitions.map((step) => ({ ...step, replicas: step.to })),
      );
      if (refusal) throw new HttpError(400, refusal, 'partitions');
    } catch (error) {
      await this.#save({ ...move, state: 'cancelling', error: messageOf(error) });
      throw error;
    }
    return this.#save({ ...move, state: 'running' });
  }

  /**
   * Throws unless `own` is the first active move in the journal topic, or no move is active. A
   * broker has only one throttle rate, so only one move may run at a time.
   */
  #requireNoEarlierMove(own: string | undefined): void {
    const { stale, staleCause } = this.#journal.staleness();
    if (stale) throw new HttpError(503, `cannot keep track of a move: ${staleCause}`);
    const first = [...this.#journal.moves.values()].find(isMoveActive);
    if (first && first.id !== own) {
      throw new HttpError(
        409,
        `the move ${JSON.stringify(first.title)} is under way. Wait for it, or cancel it`,
      );
    }
  }

  #running(id: string): StoredMove {
    const move = this.find(id);
    if (move.state !== 'running')
      throw new HttpError(409, `the move is ${move.state}, not running`);
    return move;
  }

  async #save(move: StoredMove): Promise<StoredMove> {
    await this.#journal.saveMove(move).catch((error: unknown) => {
      throw new HttpError(503, `cannot keep track of the move: ${messageOf(error)}`);
    });
    return move;
  }
}
