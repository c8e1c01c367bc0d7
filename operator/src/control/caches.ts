import type { V1Deployment, V1Service } from '@kubernetes/client-node';
import { gatewayLabels, labelSelector, releaseLabels } from '../config/names.ts';
import { Informer, type InformerOptions } from '../kube/informer.ts';
import { type Kind, type KubeObject, pathOf, type Pod, type Wire } from '../kube/objects.ts';
import type { LiveResource, ResourceKind } from '../plan/submission.ts';
import type { ConfigMap } from '../render/config-maps.ts';
import type { Context } from './context.ts';

type Change<T> = InformerOptions<T>['onChange'];

export interface Handlers {
  onResource(kind: ResourceKind): Change<LiveResource>;
  onOwned(): void;
  onPod: Change<Pod>;
  onSidecar: Change<Pod>;
}

/** All that the leader watches. */
export class Caches {
  readonly resources: Record<ResourceKind, Informer<LiveResource>>;
  readonly owned: {
    ConfigMap: Informer<ConfigMap>;
    Deployment: Informer<Wire<V1Deployment>>;
    PodDisruptionBudget: Informer<KubeObject>;
    Service: Informer<Wire<V1Service>>;
  };
  readonly pods: Informer<Pod>;
  readonly sidecars: Informer<Pod> | undefined;
  readonly #all: Pick<Informer<KubeObject>, 'run' | 'synced'>[] = [];

  constructor({ api, log, config }: Context, handlers: Handlers) {
    const watch = <T extends KubeObject>(options: InformerOptions<T>): Informer<T> => {
      const informer = new Informer(api, log, options);
      this.#all.push(informer);
      return informer;
    };
    const ofRelease = <T extends KubeObject>(kind: Kind, onChange: Change<T>): Informer<T> =>
      watch({
        path: pathOf(kind, { namespace: config.namespace }),
        query: { labelSelector: labelSelector(releaseLabels(config)) },
        onChange,
      });
    const everywhere = (kind: ResourceKind): Informer<LiveResource> =>
      watch({ path: pathOf(kind), onChange: handlers.onResource(kind) });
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
        path: pathOf('Pod'),
        query: { labelSelector: labelSelector(gatewayLabels(config, 'sidecar')) },
        onChange: handlers.onSidecar,
      });
    }
  }

  /** Resolves when each cache is complete, or the signal fires. */
  async start(signal: AbortSignal): Promise<void> {
    const runs = this.#all.map((informer) => informer.run(signal));
    await Promise.race([Promise.all(this.#all.map(({ synced }) => synced)), Promise.all(runs)]);
  }
}
