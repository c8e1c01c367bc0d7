import 'reflect-metadata';
import { KeyObject, randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { join } from 'node:path';
import * as x509 from '@peculiar/x509';
import { scratchDirectory } from './paths.ts';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const DAY_MS = 86_400_000;

export interface Identity {
  cert: string;
  key: string;
  certFile: string;
  keyFile: string;
  serialNumber: string;
}

export interface IssueOptions {
  /** DNS names and IP addresses. */
  hosts?: string[];
  /** From now. Negative for a certificate that has expired. */
  days?: number;
}

export interface Authority {
  cert: string;
  caFile: string;
  issue(commonName: string, options?: IssueOptions): Promise<Identity>;
}

function save(name: string, pem: string): string {
  const file = join(scratchDirectory('tls'), name);
  writeFileSync(file, pem);
  return file;
}

async function newCertificate(name: string, days: number) {
  return {
    keys: await crypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']),
    serialNumber: `01${randomBytes(8).toString('hex')}`,
    subject: `CN=${name}`,
    notBefore: new Date(Date.now() - 7 * DAY_MS),
    notAfter: new Date(Date.now() + days * DAY_MS),
    signingAlgorithm: ALGORITHM,
  };
}

/** A throwaway certificate authority. */
export async function createAuthority(name = 'Test CA'): Promise<Authority> {
  const root = await newCertificate(name, 7);
  const rootCertificate = await x509.X509CertificateGenerator.createSelfSigned({
    ...root,
    name: root.subject,
    extensions: [new x509.BasicConstraintsExtension(true, undefined, true)],
  });

  async function issue(commonName: string, options: IssueOptions = {}): Promise<Identity> {
    const { hosts = ['127.0.0.1'], days = 1 } = options;
    const leaf = await newCertificate(commonName, days);
    const names = hosts.map((value) => ({ type: isIP(value) ? 'ip' : 'dns', value }) as const);
    const certificate = await x509.X509CertificateGenerator.create({
      ...leaf,
      issuer: root.subject,
      publicKey: leaf.keys.publicKey,
      signingKey: root.keys.privateKey,
      extensions: [new x509.SubjectAlternativeNameExtension(names)],
    });
    const cert = `${certificate.toString('pem')}\n`;
    const key = String(
      KeyObject.from(leaf.keys.privateKey).export({ type: 'pkcs8', format: 'pem' }),
    );
    const files = { certFile: save('tls.crt', cert), keyFile: save('tls.key', key) };
    return { cert, key, ...files, serialNumber: leaf.serialNumber.toUpperCase() };
  }

  const cert = `${rootCertificate.toString('pem')}\n`;
  return { cert, caFile: save('ca.crt', cert), issue };
}
