import type { Address, ConnectionOptions, TlsFiles } from '@kafka-gatekeeper/kafka';
import type { BatchLimits } from '@kafka-gatekeeper/wire';

export interface Limits extends BatchLimits {
  readonly maxFrameBytes: number;
  /** For frames that are being collected or sent, over all connections. */
  readonly maxBufferedBytes: number;
  readonly maxConnections: number;
  readonly maxOwners: number;
  readonly ownerExpiryMs: number;
  readonly frameTimeoutMs: number;
  readonly idleTimeoutMs: number;
  readonly drainTimeoutMs: number;
}

export interface ProxyConfig {
  /** The cluster, with the product's own credentials. */
  readonly upstream: ConnectionOptions;
  /** TLS on the connections that carry clients' requests. It never holds the own certificate. */
  readonly relayTls?: TlsFiles;
  /** TLS from clients. An authority here makes a client certificate mandatory. */
  readonly clientTls?: TlsFiles;
  /** What protects clients' connections where the gateway's own TLS does not. */
  readonly securedBy?: 'mesh' | 'sasl';
  /** The CIDR ranges that clients may come from. Undefined lets in everybody. */
  readonly allowFrom?: readonly string[];
  /** Each client's connections come from its own address, so the audit may tell clients by it. */
  readonly trustClientAddresses?: boolean;
  readonly sniDomain?: string;
  readonly rulesPath: string;
  /** Only the resources with this `spec.gateway` are in force. */
  readonly gateway?: string;
  readonly listen: Address;
  readonly adminListen: Address;
  readonly advertise?: string;
  readonly brokerIds: readonly number[];
  /** HOST:PORT with `{id}` in it, for a cluster that the proxy may not ask. */
  readonly brokerAddressTemplate?: string;
  readonly facility: string;
  /** What the names of the product's own topics start with. */
  readonly topicPrefix: string;
  /** Undefined leaves it to whether the auditor has created the topic. */
  readonly publishQuality?: boolean;
  readonly logLevel: string;
  readonly limits: Limits;
}

/** False for a proxy that was given the brokers' addresses because it has no login of its own. */
export function mayAskCluster({ brokerAddressTemplate, upstream }: ProxyConfig): boolean {
  const hasLogin = upstream.sasl !== undefined || upstream.tls?.certFile !== undefined;
  return brokerAddressTemplate === undefined || hasLogin;
}
