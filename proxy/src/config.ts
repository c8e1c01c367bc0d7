import type { Address, ConnectionOptions, TlsFiles } from '@kafka-gatekeeper/kafka';
import type { RegistrySettings } from '@kafka-gatekeeper/serde';
import type { BatchLimits } from '@kafka-gatekeeper/wire';

export interface Limits extends BatchLimits {
  readonly maxFrameBytes: number;
  /** The memory for frames that are being received or sent, summed over all connections. */
  readonly maxBufferedBytes: number;
  readonly maxConnections: number;
  readonly maxOwners: number;
  readonly ownerExpiryMs: number;
  readonly frameTimeoutMs: number;
  readonly idleTimeoutMs: number;
  readonly drainTimeoutMs: number;
  /** How long a request may wait for a schema that an enforcing rule needs. */
  readonly holdTimeoutMs: number;
  readonly acks0HoldTimeoutMs: number;
}

export interface ProxyConfig {
  /** How the proxy reaches the cluster for its own requests, with its own credentials. */
  readonly upstream: ConnectionOptions;
  /**
   * TLS to brokers for clients' requests. It never uses the certificate of the proxy's own login.
   */
  readonly relayTls?: TlsFiles;
  /** TLS from clients. If a certificate authority is given, clients must present a certificate. */
  readonly clientTls?: TlsFiles;
  /** What protects clients' connections where the gateway's own TLS does not. */
  readonly securedBy?: 'mesh' | 'sasl';
  /** The CIDR ranges that clients may come from. Undefined allows every address. */
  readonly allowFrom?: readonly string[];
  /** True if nothing rewrites source addresses, so the audit may tell clients apart by address. */
  readonly trustClientAddresses?: boolean;
  readonly sniDomain?: string;
  readonly schemaRegistry?: RegistrySettings;
  readonly rulesPath: string;
  /** Only the resources with this `spec.gateway` are in force. */
  readonly gateway?: string;
  readonly listen: Address;
  readonly adminListen: Address;
  readonly advertise?: string;
  readonly brokerIds: readonly number[];
  /** The brokers' HOST:PORT with `{id}` in it, for a proxy that cannot ask the cluster for them. */
  readonly brokerAddressTemplate?: string;
  readonly facility: string;
  /** Whether this proxy runs beside one application, and stops with it. */
  readonly sidecar?: boolean;
  /** What the names of the product's own topics start with. */
  readonly topicPrefix: string;
  /** If undefined, summaries are published once their topic exists or a rule has monitors. */
  readonly publishQuality?: boolean;
  readonly logLevel: string;
  readonly limits: Limits;
}

/**
 * Whether the proxy may send requests of its own to the cluster. It may not if it was given a
 * template for the brokers' addresses and has no login.
 */
export function mayAskCluster({ brokerAddressTemplate, upstream }: ProxyConfig): boolean {
  const hasLogin = upstream.sasl !== undefined || upstream.tls?.certFile !== undefined;
  return brokerAddressTemplate === undefined || hasLogin;
}
