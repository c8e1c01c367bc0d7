import { posix } from 'node:path';
import type {
  V1Container,
  V1Volume,
  V1VolumeMount,
  V1VolumeProjection,
} from '@kubernetes/client-node';
import { DEFAULT_GATEWAY, GROUP, LIST_VOLUMES_FOLDER } from '@kafka-gatekeeper/crds';
import { KEEPS_RULES_ANNOTATION } from '../config/names.ts';
import type {
  CertificateSecret,
  CredentialValues,
  RegistryValues,
  SecretKey,
  ChartValues,
} from '../config/values.ts';
import { shortHash } from '../short-hash.ts';
import { rulesVolume } from './config-maps.ts';

const ROOT = '/etc/kafka-gatekeeper';
const RULES_VOLUME = 'kafka-gatekeeper-rules';
const SECRETS_VOLUME = 'kafka-gatekeeper-secrets';
const USERNAME_ANNOTATION = `${GROUP}/sasl-username`;

/**
 * Builds a container's arguments, and the volumes with the files that the arguments name. Secrets
 * reach a process only as mounted files, which the kubelet keeps up to date. The operator never
 * reads them.
 */
export class ContainerCommand {
  /** The annotations that the pod must have for this command. */
  readonly annotations: Record<string, string> = { [KEEPS_RULES_ANNOTATION]: 'true' };
  readonly #args: string[];
  readonly #rulesPrefix: string;
  readonly #files: V1VolumeProjection[] = [];
  readonly #listVolumes: V1Volume[] = [];
  readonly #listMounts: V1VolumeMount[] = [];

  constructor(subcommand: string, rulesPrefix: string, values: ChartValues) {
    const { kafka, logLevel, gateway, lists, schemaRegistry } = values;
    this.#args = [subcommand];
    this.#rulesPrefix = rulesPrefix;
    this.option('upstream', kafka.bootstrapServers);
    this.option('rules', `${ROOT}/rules`);
    this.option('log-level', logLevel);
    // Two gateways in front of one Kafka cluster must not share internal topics or the auditor's
    // consumer group, so each gets its own prefix.
    if (gateway !== DEFAULT_GATEWAY) this.option('topic-prefix', `kafka-gatekeeper.${gateway}`);
    this.flag('upstream-tls', kafka.tls.enabled);
    this.secret('upstream-ca', kafka.tls.caSecret);
    if (schemaRegistry?.url) this.#registry(schemaRegistry);
    this.#addListVolumes(lists?.volumes ?? {});
  }

  /** Adds the credentials with which the process logs in to Kafka on its own connections. */
  credentials({ certificateSecret, sasl }: CredentialValues): void {
    this.certificate('own', certificateSecret);
    this.#sasl(sasl);
  }

  flag(name: string, set: boolean): void {
    if (set) this.#args.push(`--${name}`);
  }

  /** Adds `--name` or `--no-name`, so that the command's own default never applies. */
  toggle(name: string, on: boolean): void {
    this.#args.push(on ? `--${name}` : `--no-${name}`);
  }

  /** Adds `--name=value`, unless the value is empty. */
  option(name: string, value: string): void {
    if (!value) return;
    // The kubelet expands $(NAME) in arguments, and reads $$ as one literal dollar sign.
    const escaped = value.replaceAll('$', () => '$$');
    this.#args.push(`--${name}=${escaped}`);
  }

  /**
   * Mounts one key of a Secret and passes its path as `--<name>-file`. Does nothing if no Secret is
   * named.
   */
  secret(name: string, { name: secretName, key }: SecretKey): void {
    if (secretName)
      this.#file(name, { secret: { name: secretName, items: [{ key, path: name }] } });
  }

  certificate(prefix: string, { name, certKey, keyKey }: CertificateSecret): void {
    if (!name) return;
    // Certificate and key come from one volume source, so that a renewal never pairs the new key
    // with the old certificate.
    const items = [
      { key: certKey, path: `${prefix}-cert` },
      { key: keyKey, path: `${prefix}-key` },
    ];
    this.#files.push({ secret: { name, items } });
    for (const { path } of items) this.option(`${path}-file`, `${ROOT}/secrets/${path}`);
  }

  /** Mounts one of the pod's volumes where the rules of a namespace find their list files. */
  mountLists(namespace: string, volume: string): void {
    const mountPath = posix.join(`${ROOT}/rules`, LIST_VOLUMES_FOLDER, namespace);
    this.#listMounts.push({ name: volume, mountPath, readOnly: true });
  }

  container(extraArgs: string[] = []): Pick<V1Container, 'args' | 'volumeMounts'> {
    const ownMounts = this.#ownVolumes().map(({ name }) => ({
      name,
      mountPath: `${ROOT}/${name === RULES_VOLUME ? 'rules' : 'secrets'}`,
      readOnly: true,
    }));
    return {
      args: [...this.#args, ...extraArgs],
      volumeMounts: [...ownMounts, ...this.#listMounts],
    };
  }

  volumes(): V1Volume[] {
    return [...this.#ownVolumes(), ...this.#listVolumes];
  }

  #ownVolumes(): V1Volume[] {
    const rules = rulesVolume(RULES_VOLUME, this.#rulesPrefix);
    const secrets = { name: SECRETS_VOLUME, projected: { sources: this.#files } };
    return this.#files.length > 0 ? [rules, secrets] : [rules];
  }

  #addListVolumes(sources: Record<string, object>): void {
    for (const [namespace, source] of Object.entries(sources)) {
      // A namespace's name can be as long as a volume's, so it would not fit after a prefix.
      const name = `lists-${shortHash(namespace)}`;
      this.#listVolumes.push({ ...source, name });
      this.mountLists(namespace, name);
    }
  }

  #file(name: string, source: V1VolumeProjection): void {
    this.#files.push(source);
    this.option(`${name}-file`, `${ROOT}/secrets/${name}`);
  }

  #registry(registry: RegistryValues): void {
    const { name, usernameKey, passwordKey } = registry.basicAuthSecret;
    this.option('schema-registry', registry.url);
    this.secret('schema-registry-username', { name, key: usernameKey });
    this.secret('schema-registry-password', { name, key: passwordKey });
    this.secret('schema-registry-token', registry.tokenSecret);
    this.secret('schema-registry-ca', registry.caSecret);
    this.certificate('schema-registry', registry.certificateSecret);
  }

  #sasl(sasl: CredentialValues['sasl']): void {
    const { mechanism, secretName: name } = sasl;
    if (!mechanism) return;
    this.option('sasl-mechanism', mechanism);
    if (mechanism === 'OAUTHBEARER') return this.secret('sasl-token', { name, key: sasl.tokenKey });
    this.secret('sasl-password', { name, key: sasl.passwordKey });
    if (sasl.usernameKey) return this.secret('sasl-username', { name, key: sasl.usernameKey });

    // The Secret of a Strimzi KafkaUser holds no user name, because the Secret is named after the
    // user. The process reads the name from a file, so it goes into a pod annotation that the
    // downward API mounts.
    this.annotations[USERNAME_ANNOTATION] = sasl.username || name;
    const fieldRef = {
      apiVersion: 'v1',
      fieldPath: `metadata.annotations['${USERNAME_ANNOTATION}']`,
    };
    this.#file('sasl-username', { downwardAPI: { items: [{ path: 'sasl-username', fieldRef }] } });
  }
}
