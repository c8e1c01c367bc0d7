import type { V1Container, V1Volume, V1VolumeProjection } from '@kubernetes/client-node';
import { DEFAULT_GATEWAY, GROUP } from '@kafka-gatekeeper/crds';
import { KEEPS_RULES_ANNOTATION } from '../config/names.ts';
import type { CertificateSecret, Credentials, SecretKey, Values } from '../config/values.ts';
import { rulesVolume } from './config-maps.ts';

const ROOT = '/etc/kafka-gatekeeper';
const RULES_VOLUME = 'kafka-gatekeeper-rules';
const SECRETS_VOLUME = 'kafka-gatekeeper-secrets';
const USERNAME_ANNOTATION = `${GROUP}/sasl-username`;

/**
 * A command line and the volumes that it reads. Secrets reach a process only as files, which the
 * kubelet keeps up to date, and the operator never reads them.
 */
export class Invocation {
  /** What the pod must carry. */
  readonly annotations: Record<string, string> = { [KEEPS_RULES_ANNOTATION]: 'true' };
  readonly #args: string[];
  readonly #rulesPrefix: string;
  readonly #files: V1VolumeProjection[] = [];

  constructor(command: string, rulesPrefix: string, { kafka, logLevel, gateway }: Values) {
    this.#args = [command];
    this.#rulesPrefix = rulesPrefix;
    this.option('upstream', kafka.bootstrapServers);
    this.option('rules', `${ROOT}/rules`);
    this.option('log-level', logLevel);
    // Two gateways in front of one Kafka must not share reports, or their auditors' group.
    if (gateway !== DEFAULT_GATEWAY) this.option('topic-prefix', `kafka-gatekeeper.${gateway}`);
    this.flag('upstream-tls', kafka.tls.enabled);
    this.secret('upstream-ca', kafka.tls.caSecret);
  }

  /** Who the process itself is to Kafka. */
  credentials({ certificateSecret, sasl }: Credentials): void {
    this.certificate('own', certificateSecret);
    this.#sasl(sasl);
  }

  flag(name: string, set: boolean): void {
    if (set) this.#args.push(`--${name}`);
  }

  /** For an option that is neither on nor off by default. */
  toggle(name: string, on: boolean): void {
    this.#args.push(on ? `--${name}` : `--no-${name}`);
  }

  /** An empty value leaves the option out. */
  option(name: string, value: string): void {
    // The kubelet would expand $(NAME), and reads $$ as one dollar.
    if (value) this.#args.push(`--${name}=${value.replaceAll('$', '$$$$')}`);
  }

  /** Mounts one key as the file of the option `--<name>-file`, if a Secret is named. */
  secret(name: string, { name: secretName, key }: SecretKey): void {
    if (secretName)
      this.#file(name, { secret: { name: secretName, items: [{ key, path: name }] } });
  }

  certificate(prefix: string, { name, certKey, keyKey }: CertificateSecret): void {
    if (!name) return;
    // One source for both, so that a renewal never pairs the new key with the old certificate.
    const items = [
      { key: certKey, path: `${prefix}-cert` },
      { key: keyKey, path: `${prefix}-key` },
    ];
    this.#files.push({ secret: { name, items } });
    for (const { path } of items) this.option(`${path}-file`, `${ROOT}/secrets/${path}`);
  }

  container(extraArgs: string[] = []): Pick<V1Container, 'args' | 'volumeMounts'> {
    return {
      args: [...this.#args, ...extraArgs],
      volumeMounts: this.volumes().map(({ name }) => ({
        name,
        mountPath: `${ROOT}/${name === RULES_VOLUME ? 'rules' : 'secrets'}`,
        readOnly: true,
      })),
    };
  }

  volumes(): V1Volume[] {
    const rules = rulesVolume(RULES_VOLUME, this.#rulesPrefix);
    const secrets = { name: SECRETS_VOLUME, projected: { sources: this.#files } };
    return this.#files.length > 0 ? [rules, secrets] : [rules];
  }

  #file(name: string, source: V1VolumeProjection): void {
    this.#files.push(source);
    this.option(`${name}-file`, `${ROOT}/secrets/${name}`);
  }

  #sasl(sasl: Credentials['sasl']): void {
    const { mechanism, secretName: name } = sasl;
    if (!mechanism) return;
    this.option('sasl-mechanism', mechanism);
    if (mechanism === 'OAUTHBEARER') return this.secret('sasl-token', { name, key: sasl.tokenKey });
    this.secret('sasl-password', { name, key: sasl.passwordKey });
    if (sasl.usernameKey) return this.secret('sasl-username', { name, key: sasl.usernameKey });

    // Strimzi's Secrets hold no user name: it is the Secret's own.
    this.annotations[USERNAME_ANNOTATION] = sasl.username || name;
    const fieldRef = {
      apiVersion: 'v1',
      fieldPath: `metadata.annotations['${USERNAME_ANNOTATION}']`,
    };
    this.#file('sasl-username', { downwardAPI: { items: [{ path: 'sasl-username', fieldRef }] } });
  }
}
