/**
 * Polls the `/status` of a set of pods until each has loaded its current ConfigMap files.
 *
 * A kubelet refreshes a mounted ConfigMap about once a minute, but at once when the Pod object
 * changes. So the tracker annotates each pod that is behind. The kubelet may see the annotation
 * before it sees the new ConfigMap, so the tracker annotates again while the pod stays behind.
 */
import { GROUP } from '@kafka-gatekeeper/crds';
import { isDeepStrictEqual } from 'node:util';
import type { z } from 'zod';
import { ignoreHttpStatus } from '../kube/api.ts';
import { hasTerminated, isPodReady, apiPath, type Pod } from '../kube/objects.ts';
import type { WorkQueue } from '../kube/work-queue.ts';
import type { DesiredFiles } from '../plan/proxy-state.ts';
import { type LeaderContext, createQueue } from './context.ts';
import { fetchPodStatus } from './pod-status.ts';

const REVISION_ANNOTATION = `${GROUP}/revision`;
/**
 * The wait before each annotation that prompts the kubelet to refresh a pod's ConfigMaps. After the
 * last one, the kubelet's periodic sync is left to deliver the files.
 */
const ANNOTATE_DELAYS_MS = [0, 1500, 3000, 6000, 12_000];
const FAST_POLL_MS = 150;
const POLL_MS = 3000;

export interface PodTrackerOptions<Status> {
  name: string;
  schema: z.ZodType<Status>;
  desiredFilesOf(pod: Pod): DesiredFiles | undefined;
  isCurrent(status: Status, desired: DesiredFiles): boolean;
  /** Whether to keep polling a pod that is up to date. */
  keepPolling: boolean;
  onChange(): void;
}

export interface TrackedPod<Status> {
  pod: Pod;
  /** The last `/status` response that the pod gave. */
  status?: Status;
  /** Why the latest `/status` request failed, if it did. */
  error?: string;
}

interface PodState<Status> extends TrackedPod<Status> {
  /** The revision of the desired files when the pod was last reconciled. */
  revision?: string;
  /** How many times the pod has been annotated to make it load `revision`. */
  annotateCount: number;
  annotatedAt: number;
}

export class PodTracker<Status> {
  readonly #context: LeaderContext;
  readonly #options: PodTrackerOptions<Status>;
  readonly #pods = new Map<string, PodState<Status>>();
  readonly #queue: WorkQueue;

  constructor(context: LeaderContext, options: PodTrackerOptions<Status>) {
    this.#context = context;
    this.#options = options;
    this.#queue = createQueue(context, options.name, 16, (uid) => this.#reconcile(uid));
    this.#queue.start();
  }

  get tracked(): TrackedPod<Status>[] {
    return [...this.#pods.values()];
  }

  /**
   * Takes an informer event. `before` is undefined for a new pod, and `after` for a deleted one.
   */
  observe(before: Pod | undefined, after: Pod | undefined): void {
    const alive = after && !hasTerminated(after) ? after : undefined;
    const uid = alive?.metadata.uid;
    if (before && before.metadata.uid !== uid) this.#pods.delete(before.metadata.uid!);
    if (alive) {
      const tracked = this.#pods.get(uid!) ?? { annotateCount: 0, annotatedAt: 0 };
      this.#pods.set(uid!, Object.assign(tracked, { pod: alive }));
      this.#queue.add(uid!);
    }
    const cameOrWent = !before || !alive;
    if (cameOrWent || isPodReady(before) !== isPodReady(alive)) this.#options.onChange();
  }

  /**
   * Queues every pod for a reconcile. Call this after writing the ConfigMaps that the pods mount.
   */
  refresh(): void {
    for (const uid of this.#pods.keys()) this.#queue.add(uid);
  }

  /** Returns the milliseconds until the pod is due to be polled again, or nothing if it is not. */
  async #reconcile(uid: string): Promise<number | void> {
    const tracked = this.#pods.get(uid);
    if (!tracked?.pod.status?.podIP) return;
    const desired = this.#options.desiredFilesOf(tracked.pod);
    if (desired && tracked.revision !== desired.revision) {
      tracked.annotateCount = 0;
      if (tracked.revision !== undefined) await this.#annotate(tracked, desired);
      tracked.revision = desired.revision;
    }

    await this.#poll(tracked);
    const { status, error } = tracked;
    const idle = this.#options.keepPolling ? POLL_MS : undefined;
    if (!desired || (status && this.#options.isCurrent(status, desired))) {
      tracked.annotateCount = 0;
      return idle;
    }
    // A pod that is still starting has just mounted its files, so it needs no annotation.
    if (!status && !isPodReady(tracked.pod)) return POLL_MS;

    const delay = ANNOTATE_DELAYS_MS[tracked.annotateCount];
    if (delay === undefined) return idle;
    if (performance.now() - tracked.annotatedAt >= delay) await this.#annotate(tracked, desired);
    return error ? POLL_MS : FAST_POLL_MS;
  }

  async #poll(tracked: PodState<Status>): Promise<void> {
    const { status: statusBefore, error: errorBefore } = tracked;
    try {
      const status = await fetchPodStatus(tracked.pod, this.#options.schema);
      if (!isDeepStrictEqual(status, statusBefore)) tracked.status = status;
      tracked.error = undefined;
    } catch (cause) {
      tracked.error = (cause as Error).message;
    }
    const changed = tracked.status !== statusBefore || tracked.error !== errorBefore;
    if (changed) this.#options.onChange();
  }

  async #annotate(tracked: PodState<Status>, { revision }: DesiredFiles): Promise<void> {
    const annotations = { [REVISION_ANNOTATION]: `${revision} ${new Date().toISOString()}` };
    const path = apiPath('Pod', tracked.pod.metadata);
    await this.#context.api.merge(path, { metadata: { annotations } }).catch(ignoreHttpStatus(404));
    tracked.annotateCount += 1;
    tracked.annotatedAt = performance.now();
  }
}
