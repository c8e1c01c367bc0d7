import type { Logger } from '@kafka-gatekeeper/service';
import type { Config } from '../config/config.ts';
import { clusterName, labelSelector, selectorLabels } from '../config/names.ts';
import type { Api } from '../kube/api.ts';
import { Informer } from '../kube/informer.ts';
import { type KubeObject, pathOf, type Pod } from '../kube/objects.ts';
import { WorkQueue } from '../kube/work-queue.ts';
import { bundleWith, type Identity } from './certificate.ts';

interface WebhookConfiguration extends KubeObject {
  webhooks: { clientConfig: { caBundle?: string } }[];
}

/** Keeps this replica's certificate in the CA bundle, whoever overwrites that. */
export class Trust {
  readonly #api: Api;
  readonly #config: Config;
  readonly #identity: Identity;
  readonly #configurations: Informer<WebhookConfiguration>;

  constructor(api: Api, log: Logger, config: Config, identity: Identity, signal: AbortSignal) {
    this.#api = api;
    this.#config = config;
    this.#identity = identity;
    const queue = new WorkQueue({
      work: () => this.#publish(),
      onError: (_, { message }) => log.warn({ cause: message }, 'cannot publish the certificate'),
      concurrency: 1,
      signal,
    });
    this.#configurations = new Informer(api, log, {
      path: pathOf('MutatingWebhookConfiguration'),
      query: { fieldSelector: `metadata.name=${clusterName(config)}` },
      onChange: () => queue.add('bundle'),
    });
    queue.start();
    void this.#configurations.run(signal);
  }

  /** Whether the API server would accept this replica's certificate. */
  get established(): boolean {
    return this.#bundle.includes(this.#identity.cert);
  }

  get #bundle(): string {
    const encoded = this.#configurations.list()[0]?.webhooks[0]?.clientConfig.caBundle ?? '';
    return Buffer.from(encoded, 'base64').toString();
  }

  async #publish(): Promise<void> {
    const [configuration] = this.#configurations.list();
    if (!configuration || this.established) return;
    const bundle = this.#bundle;
    const selector = encodeURIComponent(labelSelector(selectorLabels(this.#config, 'operator')));
    const pods = await this.#api.get<{ items: Pod[] }>(
      `${pathOf('Pod', { namespace: this.#config.namespace })}?labelSelector=${selector}`,
    );
    const livePods = new Set(pods.items.map(({ metadata }) => metadata.name));
    const caBundle = Buffer.from(bundleWith(bundle, this.#identity, livePods)).toString('base64');
    // The cached resourceVersion makes this fail if another replica has written meanwhile.
    const written = await this.#api.replace<WebhookConfiguration>(
      pathOf('MutatingWebhookConfiguration', configuration.metadata),
      {
        ...configuration,
        webhooks: configuration.webhooks.map((webhook) => ({
          ...webhook,
          clientConfig: { ...webhook.clientConfig, caBundle },
        })),
      },
    );
    this.#configurations.update(written);
  }
}
