import type { Logger } from '@kafka-gatekeeper/service';
import type { OperatorConfig } from '../config/config.ts';
import { clusterScopedName, labelSelector, selectorLabels } from '../config/names.ts';
import type { KubeApi } from '../kube/api.ts';
import { Informer } from '../kube/informer.ts';
import { type KubeObject, apiPath, type Pod } from '../kube/objects.ts';
import { WorkQueue } from '../kube/work-queue.ts';
import { caBundleWith, type WebhookCertificate } from './certificate.ts';

interface WebhookConfiguration extends KubeObject {
  webhooks: { clientConfig: { caBundle?: string } }[];
}

/**
 * Watches the MutatingWebhookConfiguration, and adds this replica's certificate to `caBundle`
 * whenever the certificate is missing from it.
 */
export class CaBundlePublisher {
  readonly #api: KubeApi;
  readonly #config: OperatorConfig;
  readonly #certificate: WebhookCertificate;
  readonly #configurations: Informer<WebhookConfiguration>;

  constructor(
    api: KubeApi,
    log: Logger,
    config: OperatorConfig,
    certificate: WebhookCertificate,
    signal: AbortSignal,
  ) {
    this.#api = api;
    this.#config = config;
    this.#certificate = certificate;
    const queue = new WorkQueue({
      work: () => this.#publish(),
      onError: (_, { message }) => log.warn({ cause: message }, 'cannot publish the certificate'),
      concurrency: 1,
      signal,
    });
    this.#configurations = new Informer(api, log, {
      path: apiPath('MutatingWebhookConfiguration'),
      query: { fieldSelector: `metadata.name=${clusterScopedName(config)}` },
      onChange: () => queue.add('bundle'),
    });
    queue.start();
    void this.#configurations.run(signal);
  }

  /** Whether the API server would accept this replica's certificate. */
  get isPublished(): boolean {
    return this.#bundle.includes(this.#certificate.cert);
  }

  get #bundle(): string {
    const [configuration] = this.#configurations.list();
    const encoded = configuration?.webhooks[0]?.clientConfig.caBundle ?? '';
    return Buffer.from(encoded, 'base64').toString();
  }

  async #publish(): Promise<void> {
    const [configuration] = this.#configurations.list();
    if (!configuration || this.isPublished) return;
    const bundle = this.#bundle;
    const selector = encodeURIComponent(labelSelector(selectorLabels(this.#config, 'operator')));
    const pods = await this.#api.get<{ items: Pod[] }>(
      `${apiPath('Pod', { namespace: this.#config.namespace })}?labelSelector=${selector}`,
    );
    const livePods = new Set(pods.items.map(({ metadata }) => metadata.name));
    const newBundle = caBundleWith(bundle, this.#certificate, livePods);
    const caBundle = Buffer.from(newBundle).toString('base64');
    const webhooks = configuration.webhooks.map((webhook) => ({
      ...webhook,
      clientConfig: { ...webhook.clientConfig, caBundle },
    }));
    // The update carries the cached resourceVersion. If another replica has written since, the
    // API server answers with a conflict, and the work queue tries again.
    const path = apiPath('MutatingWebhookConfiguration', configuration.metadata);
    const updated = { ...configuration, webhooks };
    const written = await this.#api.replace<WebhookConfiguration>(path, updated);
    this.#configurations.update(written);
  }
}
