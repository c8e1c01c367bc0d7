/**
 * Each replica of the operator serves the admission webhook with its own self-signed certificate,
 * which it adds to the webhook's `caBundle`. The private key never leaves the replica's memory, so
 * there is no Secret to protect or renew.
 */
import 'reflect-metadata';
import { KeyObject, X509Certificate } from 'node:crypto';
import {
  BasicConstraintsExtension,
  SubjectAlternativeNameExtension,
  X509CertificateGenerator,
} from '@peculiar/x509';

const DAY_MS = 86_400_000;
const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };

export interface WebhookCertificate {
  podName: string;
  cert: string;
  key: string;
}

export async function createWebhookCertificate(
  podName: string,
  dnsName: string,
): Promise<WebhookCertificate> {
  const keys = await crypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const certificate = await X509CertificateGenerator.createSelfSigned({
    name: [{ CN: [podName] }],
    notBefore: new Date(Date.now() - DAY_MS),
    notAfter: new Date(Date.now() + 3650 * DAY_MS),
    signingAlgorithm: ALGORITHM,
    keys,
    extensions: [
      new BasicConstraintsExtension(true, 0, true),
      new SubjectAlternativeNameExtension([{ type: 'dns', value: dnsName }]),
    ],
  });
  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }).toString();
  return { podName, cert: certificate.toString('pem').trim(), key };
}

const PEM = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/**
 * Returns the CA bundle with this replica's certificate added, and those of deleted pods removed.
 */
export function caBundleWith(
  bundle: string,
  own: WebhookCertificate,
  livePods: ReadonlySet<string>,
): string {
  const others = (bundle.match(PEM) ?? []).filter((pem) => {
    const podName = podNameIn(pem);
    return podName !== own.podName && livePods.has(podName);
  });
  return `${[...others, own.cert].join('\n')}\n`;
}

function podNameIn(pem: string): string {
  try {
    return new X509Certificate(pem).subject.replace('CN=', '');
  } catch {
    return '';
  }
}
