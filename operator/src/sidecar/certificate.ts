/**
 * Each replica of the operator serves the webhook with a key of its own, which never leaves its
 * memory, and lists its certificate in the webhook's CA bundle. There is no Secret to guard or
 * renew.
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

export interface Identity {
  podName: string;
  cert: string;
  key: string;
}

export async function createIdentity(podName: string, dnsName: string): Promise<Identity> {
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

/** The bundle with this replica in it, and without the replicas that are gone. */
export function bundleWith(bundle: string, own: Identity, livePods: ReadonlySet<string>): string {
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
