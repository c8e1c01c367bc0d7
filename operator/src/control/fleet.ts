/**
 * Follows a set of pods until each has loaded its files. A kubelet refreshes a mounted ConfigMap
 * about once a minute, but at once when the pod changes, so a pod that is behind gets a new
 * annotation. The kubelet may hear of that before it hears of the ConfigMap, hence the repeats.
 */
import { GROUP } from '@kafka-gatekeeper/crds';
import { isDeepStrictEqual } from 'node:util';
import type { z } from 'zod';
import { ignoring } from '../kube/api.ts';
import { hasEnded, isServing, pathOf, type Pod } from '../kube/objects.ts';
import type { WorkQueue } from '../kube/work-queue.ts';
import type { Target } from '../plan/proxy-state.ts';
import { type Context, createQueue } from './context.ts';
import { fetchStatus } from './pod-status.ts';

const REVISION_ANNOTATION = `${GROUP}/revision`;
/** The wait before each annotation. After the last, the kubelet's own period takes over. */
const NUDGE_DELAYS_MS = [0, 1500, 3000, 6000, 12_000];
const FAST_POLL_MS = 150;
const POLL_MS = 3000;

export interface FleetOptions<Status> {
  name: string;
  schema: z.ZodType<Status>;
  targetOf(pod: Pod): Target | undefined;
  isCurrent(status: Status, target: Target): boolean;
  /** Whether to keep asking a pod that is up to date. */
  keepPolling: boolean;
  onChange(): void;
}

export interface Member<Status> {
  pod: Pod;
  /** The last answer. */
  status?: Status;
  /** Why the last question got none. */
  error?: string;
}

interface Tracked<Status> extends Member<Status> {
  revision?: string;
  nudges: number;
  nudgedAt: number;
}

export class Fleet<Status> {
  readonly #context: Context;
  readonly #options: FleetOptions<Status>;
  readonly #members = new Map<string, Tracked<Status>>();
  readonly #queue: WorkQueue;

  constructor(context: Context, options: FleetOptions<Status>) {
    this.#context = context;
    this.#options = options;
    this.#queue = createQueue(context, options.name, 16, (uid) => this.#visit(uid));
    this.#queue.start();
  }

  get members(): Member<Status>[] {
    return [...this.#members.values()];
  }

  observe(before: Pod | undefined, after: Pod | undefined): void {
    const alive = after && !hasEnded(after) ? after : undefined;
    const uid = alive?.metadata.uid;
    if (before && before.metadata.uid !== uid) this.#members.delete(before.metadata.uid!);
    if (alive) {
      const member = this.#members.get(uid!) ?? { nudges: 0, nudgedAt: 0 };
      this.#members.set(uid!, Object.assign(member, { pod: alive }));
      this.#queue.add(uid!);
    }
    if (!before || !alive || isServing(before) !== isServing(alive)) this.#options.onChange();
  }

  /** To be called when the pods' files have changed. */
  refresh(): void {
    for (const uid of this.#members.keys()) this.#queue.add(uid);
  }

  async #visit(uid: string): Promise<number | void> {
    const member = this.#members.get(uid);
    if (!member?.pod.status?.podIP) return;
    const target = this.#options.targetOf(member.pod);
    if (target && member.revision !== target.revision) {
      member.nudges = 0;
      if (member.revision !== undefined) await this.#nudge(member, target);
      member.revision = target.revision;
    }

    await this.#ask(member);
    const { status, error } = member;
    const idle = this.#options.keepPolling ? POLL_MS : undefined;
    if (!target || (status && this.#options.isCurrent(status, target))) {
      member.nudges = 0;
      return idle;
    }
    // A pod that is still starting has just mounted its files.
    if (!status && !isServing(member.pod)) return POLL_MS;

    const delay = NUDGE_DELAYS_MS[member.nudges];
    if (delay === undefined) return idle;
    if (performance.now() - member.nudgedAt >= delay) await this.#nudge(member, target);
    return error ? POLL_MS : FAST_POLL_MS;
  }

  async #ask(member: Tracked<Status>): Promise<void> {
    const { status, error } = member;
    try {
      const answer = await fetchStatus(member.pod, this.#options.schema);
      if (!isDeepStrictEqual(answer, status)) member.status = answer;
      member.error = undefined;
    } catch (cause) {
      member.error = (cause as Error).message;
    }
    if (member.status !== status || member.error !== error) this.#options.onChange();
  }

  async #nudge(member: Tracked<Status>, { revision }: Target): Promise<void> {
    const annotations = { [REVISION_ANNOTATION]: `${revision} ${new Date().toISOString()}` };
    const path = pathOf('Pod', member.pod.metadata);
    await this.#context.api.merge(path, { metadata: { annotations } }).catch(ignoring(404));
    member.nudges += 1;
    member.nudgedAt = performance.now();
  }
}
