/**
 * Follows each move (a set of partition reassignments) to its end, and then removes its throttle.
 * Every auditor replica runs a supervisor, so each action must be safe to repeat.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import { partitionKey } from '@kafka-gatekeeper/kafka';
import type { Logger } from '@kafka-gatekeeper/service';
import { messageOf } from '@kafka-gatekeeper/wire';
import type { StoredMove } from '@kafka-gatekeeper/stored/console-journal';
import type { ConsoleJournal } from '../../journal/journal.ts';
import type { ClusterAdmin } from '../admin.ts';
import type { ClusterView } from '../cluster-view.ts';
import { hasArrived, isMoveActive } from './progress.ts';
import type { MoveStep } from './schemas.ts';
import { restoreSettings } from './throttle.ts';

const ROUND_MS = 1000;
const LEFTOVER_RETRY_MS = 10_000;
/** If a move is still `starting` after this time, the auditor that started it is presumed dead. */
const START_TIMEOUT_MS = 180_000;
/** How long the brokers' metadata may lag behind the Kafka controller. */
const METADATA_DELAY_MS = 15_000;

export class MoveSupervisor {
  readonly #view: ClusterView;
  readonly #admin: ClusterAdmin;
  readonly #journal: ConsoleJournal;
  readonly #log: Logger;
  /** For each move, when the Kafka controller was first seen to list none of its reassignments. */
  readonly #noReassignmentsSince = new WeakMap<StoredMove, number>();
  #leftoversTriedAt = 0;
  #stopped = false;

  constructor(view: ClusterView, admin: ClusterAdmin, journal: ConsoleJournal, log: Logger) {
    this.#view = view;
    this.#admin = admin;
    this.#journal = journal;
    this.#log = log;
  }

  start(): void {
    void this.#run();
  }

  stop(): void {
    this.#stopped = true;
  }

  async #run(): Promise<void> {
    let failure: string | undefined;
    while (!this.#stopped) {
      try {
        if (!this.#journal.staleness().stale) await this.#round();
        failure = undefined;
      } catch (error) {
        if (messageOf(error) !== failure)
          this.#log.warn({ cause: messageOf(error) }, 'cannot follow a move');
        failure = messageOf(error);
      }
      await sleep(ROUND_MS, undefined, { ref: false });
    }
  }

  async #round(): Promise<void> {
    const moves = [...this.#journal.moves.values()];
    const active = moves.find(isMoveActive);
    if (active) return this.#follow(active);
    const leftover = moves.filter(({ restore }) => restore.length > 0);
    if (Date.now() - this.#leftoversTriedAt < LEFTOVER_RETRY_MS) return;
    this.#leftoversTriedAt = Date.now();
    for (const move of leftover) {
      const restore = await restoreSettings(this.#admin, move.restore);
      if (restore.length < move.restore.length) await this.#journal.saveMove({ ...move, restore });
    }
  }

  async #follow(move: StoredMove): Promise<void> {
    if (move.state === 'starting' && Date.now() - move.startedAt < START_TIMEOUT_MS) return;
    const reassignments = await this.#admin.reassignments();
    const ongoing = move.partitions.filter((step) => reassignments.has(partitionKey(step)));
    if (ongoing.length > 0) {
      if (move.state === 'cancelling') await this.#revert(ongoing);
      if (move.state === 'starting') await this.#journal.saveMove({ ...move, state: 'running' });
      return;
    }

    const layout = await this.#view.layout.fresh();
    const arrived = move.partitions.flatMap((step, index) =>
      hasArrived(step, layout) ? [index] : [],
    );
    const complete = arrived.length === move.partitions.length;
    if (!this.#noReassignmentsSince.has(move)) this.#noReassignmentsSince.set(move, Date.now());
    const metadataMayLag = Date.now() - this.#noReassignmentsSince.get(move)! < METADATA_DELAY_MS;
    if (!complete && move.state !== 'cancelling' && metadataMayLag) return;
    // Another auditor may have ended this move meanwhile, and the next move may have set a throttle
    // that must not be removed.
    if (this.#journal.moves.get(move.id) !== move) return;

    const restore = await restoreSettings(this.#admin, move.restore);
    // A move can change the preferred leaders. If this election fails, an admin can run one later.
    await this.#admin
      .electPreferredLeaders(arrived.map((index) => move.partitions[index]!))
      .catch(() => {});
    const ended = { ...move, ...outcomeOf(move, complete), arrived, restore, endedAt: Date.now() };
    await this.#journal.saveMove(ended);
    this.#log.info({ move: move.id, state: ended.state }, 'a move has ended');
  }

  /**
   * Cancels the reassignments, then assigns the old replica lists. Kafka's cancellation alone keeps
   * the order of the target list, which may change the preferred leader.
   */
  async #revert(steps: readonly MoveStep[]): Promise<void> {
    const { taken, refusal } = await this.#admin.reassign(
      steps.map((step) => ({ ...step, replicas: null })),
    );
    // A partition whose reassignment finished meanwhile was not cancelled, and is not copied back.
    const cancelled = steps.filter((step) => taken.has(partitionKey(step)));
    await this.#admin.reassign(cancelled.map((step) => ({ ...step, replicas: step.from })));
    if (refusal) throw new Error(refusal);
  }
}

function outcomeOf(move: StoredMove, complete: boolean): Pick<StoredMove, 'state' | 'error'> {
  if (complete) return { state: 'completed', error: undefined };
  if (move.cancelledBy !== undefined) return { state: 'cancelled' };
  const error =
    move.error ??
    'Kafka is no longer moving these partitions, and not all have arrived. Another tool may have changed them.';
  return { state: 'failed', error };
}
