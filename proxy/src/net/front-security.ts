/** A gateway must not be an easier way into the cluster than the brokers' own listener is. */
import { X509Certificate } from 'node:crypto';
import { isLoopback } from '@kafka-gatekeeper/service';
import { readSecret, type Pem } from '@kafka-gatekeeper/kafka';
import type { ProxyConfig } from '../config.ts';

/** Throws if clients would reach the gateway with less protection than the brokers demand. */
export function checkClientSecurity({ listen, relayTls, clientTls, securedBy }: ProxyConfig): void {
  if (isLoopback(listen.host) || securedBy === 'mesh') return;
  if (relayTls && !clientTls) {
    throw new Error(
      "the brokers use TLS, but clients' records and passwords would reach the gateway in the clear: " +
        'pass --tls-cert-file and --tls-key-file, or --secured-by mesh if a service mesh encrypts them',
    );
  }
  if (relayTls?.certFile && !clientTls?.caFile && securedBy !== 'sasl') {
    throw new Error(
      '--relay-cert-file would log in whoever reaches the gateway: pass --tls-client-ca-file, ' +
        'or --secured-by sasl or mesh if that is what authenticates clients',
    );
  }
}

/**
 * Throws if the relay certificate has the same subject as the gateway's own. Kafka names a
 * principal by the subject, so every client would get the gateway's rights.
 */
export function checkRelayCertificate({ upstream }: ProxyConfig, relay: Pem): void {
  const ownFile = upstream.tls?.certFile;
  if (ownFile === undefined || relay.cert === undefined) return;
  const own = new X509Certificate(readSecret(ownFile));
  if (own.subject !== new X509Certificate(relay.cert).subject) return;
  throw new Error(
    "--relay-cert-file and --own-cert-file have the same subject, so every client would get the gateway's " +
      'own rights: issue a certificate for each',
  );
}
