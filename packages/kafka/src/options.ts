import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import type { ConnectionOptions as TlsConnectOptions } from 'node:tls';
import { messageOf } from '@kafka-gatekeeper/wire';

export interface Address {
  readonly host: string;
  readonly port: number;
}

export const SASL_MECHANISMS = ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512', 'OAUTHBEARER'] as const;

/** Credentials are files, read again for each connection, so that they rotate with no restart. */
export type SaslOptions =
  | {
      readonly mechanism: 'PLAIN' | 'SCRAM-SHA-256' | 'SCRAM-SHA-512';
      readonly usernameFile: string;
      readonly passwordFile: string;
    }
  | { readonly mechanism: 'OAUTHBEARER'; readonly tokenFile: string };

export interface TlsFiles {
  readonly caFile?: string;
  readonly certFile?: string;
  readonly keyFile?: string;
}

/** How to reach a cluster, and as whom. */
export interface ConnectionOptions {
  readonly bootstrap: readonly Address[];
  readonly clientId: string;
  readonly tls?: TlsFiles;
  readonly sasl?: SaslOptions;
  readonly connectTimeoutMs?: number;
  readonly requestTimeoutMs?: number;
}

/** Reads HOST:PORT, with an IPv6 host in brackets. */
export function parseAddress(text: string): Address {
  const match = /^(?:\[([0-9a-fA-F:.]+)\]|([^\s:/[\]]+)):(\d{1,5})$/.exec(text.trim());
  if (match === null || Number(match[3]) > 0xffff) {
    throw new Error(`${JSON.stringify(text)} is not HOST:PORT, with a port up to 65535`);
  }
  return { host: (match[1] ?? match[2])!, port: Number(match[3]) };
}

export function formatAddress({ host, port }: Address): string {
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}

/** Reads a secret from a file, without the byte order mark or final line break that editors add. */
export function readSecret(file: string): string {
  let text: string;
  try {
    text = readFileSync(file, 'utf8');
  } catch (error) {
    throw new Error(`cannot read ${file}: ${messageOf(error)}`);
  }
  const secret = text.replace(/^\uFEFF/, '').replace(/[\r\n]+$/, '');
  if (secret === '') throw new Error(`${file} is empty`);
  return secret;
}

/**
 * The TLS options that name a host. An IP address is not sent as the server name, which SNI
 * forbids, but the certificate is still checked against it.
 */
export function tlsTarget({ host, port }: Address): TlsConnectOptions {
  return { host, port, servername: isIP(host) ? undefined : host };
}
