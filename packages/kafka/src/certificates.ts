import { X509Certificate } from 'node:crypto';
import { createSecureContext, type SecureContext } from 'node:tls';
import { messageOf } from '@kafka-gatekeeper/wire';
import { readSecret, type TlsFiles } from './options.ts';

export interface Pem {
  readonly ca?: string;
  readonly cert?: string;
  readonly key?: string;
}

export interface LoadedCertificates {
  readonly pem: Pem;
  readonly context: SecureContext;
  readonly expiresAt?: Date;
}

/**
 * Certificates and keys that are read from files. A broken new set never replaces a working one.
 */
export class Certificates {
  readonly files: TlsFiles;
  readonly #check: (pem: Pem) => void;
  #loaded: LoadedCertificates;

  /** `check` can refuse a set of certificates that is otherwise valid, by throwing. */
  constructor(files: TlsFiles, check: (pem: Pem) => void = () => {}) {
    this.files = files;
    this.#check = check;
    this.#loaded = this.#load(readPem(files));
  }

  get current(): LoadedCertificates {
    return this.#loaded;
  }

  /** Returns whether the files changed. Throws, and keeps the old set, if they are unusable. */
  reload(): boolean {
    const pem = readPem(this.files);
    const old = this.#loaded.pem;
    if (pem.ca === old.ca && pem.cert === old.cert && pem.key === old.key) return false;
    this.#loaded = this.#load(pem);
    return true;
  }

  /** Reloads the files if it can, and otherwise returns the last good set without an error. */
  latest(): LoadedCertificates {
    try {
      this.reload();
    } catch {
      // The error is ignored: files are often unusable during a rotation, and the old set still
      // works.
    }
    return this.#loaded;
  }

  #load(pem: Pem): LoadedCertificates {
    const loaded = load(this.files, pem);
    this.#check(pem);
    return loaded;
  }
}

function readPem({ caFile, certFile, keyFile }: TlsFiles): Pem {
  const read = (file?: string): string | undefined => (file ? readSecret(file) : undefined);
  return { ca: read(caFile), cert: read(certFile), key: read(keyFile) };
}

function load(files: TlsFiles, pem: Pem): LoadedCertificates {
  // Node.js would silently treat a file with no certificate as an empty list of authorities.
  if (pem.ca !== undefined) parse(pem.ca, files.caFile!);
  const expiresAt =
    pem.cert === undefined ? undefined : parse(pem.cert, files.certFile!).validToDate;
  if (expiresAt !== undefined && expiresAt.getTime() < Date.now()) {
    throw new Error(`the certificate in ${files.certFile} expired on ${expiresAt.toISOString()}`);
  }
  try {
    return { pem, context: createSecureContext(pem), expiresAt };
  } catch (error) {
    throw new Error(`${files.keyFile} is not a key for ${files.certFile}: ${messageOf(error)}`);
  }
}

function parse(pem: string, file: string): X509Certificate {
  try {
    return new X509Certificate(pem);
  } catch {
    throw new Error(`${file} holds no PEM certificate`);
  }
}
