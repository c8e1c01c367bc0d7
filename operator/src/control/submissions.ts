import { setImmediate as breathe } from 'node:timers/promises';
import {
  isFor,
  judge,
  type LiveResource,
  type ResourceKind,
  type Submission,
} from '../plan/submission.ts';

export interface Entry {
  kind: ResourceKind;
  live: LiveResource;
  /** Filled in on first use, since compiling is the costly part. */
  submission?: Submission;
}

/** This gateway's resources, each judged once a generation. */
export class Submissions {
  readonly #gateway: string;
  readonly #entries = new Map<string, Entry>();

  constructor(gateway: string) {
    this.#gateway = gateway;
  }

  /** Returns whether the change can alter the plan. A write to the status cannot. */
  observe(kind: ResourceKind, key: string, live: LiveResource | undefined): boolean {
    if (!live || !isFor(this.#gateway, live)) return this.#entries.delete(key);
    const entry = this.#entries.get(key);
    const { uid, generation } = live.metadata;
    if (entry && entry.live.metadata.uid === uid && entry.live.metadata.generation === generation) {
      entry.live = live;
      return false;
    }
    this.#entries.set(key, { kind, live });
    return true;
  }

  get(key: string): Entry | undefined {
    return this.#entries.get(key);
  }

  async all(): Promise<Submission[]> {
    const judged = (entry: Entry): Submission =>
      (entry.submission ??= judge(entry.kind, entry.live));
    // A new leader compiles every rule, and must keep renewing its lease meanwhile.
    for (const entry of [...this.#entries.values()].filter(({ submission }) => !submission)) {
      judged(entry);
      await breathe();
    }
    return [...this.#entries.values()].map(judged);
  }
}
