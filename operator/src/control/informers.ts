import type { V1Deployment, V1Service } from '@kubernetes/client-node';
import { gatewayLabels, labelSelector, releaseLabels } from '../config/names.ts';
import { Informer, type InformerOptions } from '../kube/informer.ts';
import {
  type KubeKind,
  type KubeObject,
  apiPath,
  type Pod,
  type KubeJson,
} from '../kube/objects.ts';
import { mayShowDroppedNulls } from '../plan/dropped-nulls.ts';
import type { LiveResource, ResourceKind } from '../plan/validation.ts';
import type { ConfigMap } from '../render/config-maps.ts';
import type { LeaderContext } from './context.ts';

type Change<T> = InformerOptions<T>['onChange'];

export interface InformerHandlers {
  onResource(kind: ResourceKind): Change<LiveResource>;
  onOwned(): void;
  onPod: Change<Pod>;
  onSidecar: Change<Pod>;
}

/** The informers of the leader: one for each collection of Kubernetes objects that it watches. */
export class Informers {
  readonly resources: Record<ResourceKind, Informer<LiveResource>>;
  /** The objects in the Helm release's namespace that carry its labels. */
  readonly owned: {
    ConfigMap: Informer<ConfigMap>;
    Deployment: Informer<KubeJson<V1Deployment>>;
    PodDisruptionBudget: Informer<KubeObject>;
    Service: Informer<KubeJson<V1Service>>;
  };
  readonly pods: Informer<Pod>;
  readonly sidecars: Informer<Pod> | undefined;
  readonly #all: Pick<Informer<KubeObject>, 'run' | 'synced'>[] = [];

  constructor({ api, log, config }: LeaderContext, handlers: InformerHandlers) {
    const watch = <T extends KubeObject>(options: InformerOptions<T>): Informer<T> => {
      const informer = new Informer(api, log, options);
      this.#all.push(informer);
      return informer;
    };
    const ofRelease = <T extends KubeObject>(kind: KubeKind, onChange: Change<T>): Informer<T> =>
      watch({
        path: apiPath(kind, { namespace: config.namespace }),
        query: { labelSelector: labelSelector(releaseLabels(config)) },
        onChange,
      });
    const everywhere = (kind: ResourceKind): Informer<LiveResource> =>
      watch({
        path: apiPath(kind),
        onChange: handlers.onResource(kind),
        keepsLastApplied: mayShowDroppedNulls,
      });
    const onOwned = (): void => handlers.onOwned();

    this.resources = {
      GatekeeperRule: everywhere('GatekeeperRule'),
      AuditPolicy: everywhere('AuditPolicy'),
    };
    this.owned = {
      ConfigMap: ofRelease('ConfigMap', onOwned),
      Deployment: ofRelease('Deployment', onOwned),
      PodDisruptionBudget: ofRelease('PodDisruptionBudget', onOwned),
      Service: ofRelease('Service', onOwned),
    };
    this.pods = ofRelease('Pod', handlers.onPod);
    if (config.values.sidecar.enabled) {
      this.sidecars = watch({
        path: apiPath('Pod'),
        query: { labelSelector: labelSelector(gatewayLabels(config, 'sidecar')) },
        onChange: handlers.onSidecar,
      });
    }
  }

  /** Starts the informers. Resolves when every cache has synced, or when the signal fires. */
  async start(signal: AbortSignal): Promise<void> {
    const runs = this.#all.map((informer) => informer.run(signal));
    const allSynced = Promise.all(this.#all.map(({ synced }) => synced));
    const allStopped = Promise.all(runs);
    await Promise.race([allSynced, allStopped]);
  }
}
