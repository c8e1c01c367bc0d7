/** Credentials are read for each request, so that they rotate with no restart. */
import { readFileSync } from 'node:fs';
import { RegistryFailure } from './failure.ts';
import type { RegistrySettings } from './settings.ts';

/** In the form of Node.js's options for a request. */
export interface Credentials {
  readonly auth?: string;
  readonly headers: { readonly authorization?: string };
  readonly ca?: string;
  readonly cert?: string;
  readonly key?: string;
}

type Credential = 'username' | 'password' | 'token' | 'ca' | 'cert' | 'key';

export function readCredentials(settings: RegistrySettings): Credentials {
  function read(name: Credential): string | undefined {
    const file = settings[`${name}File`];
    if (file === undefined) return undefined;
    let text: string;
    try {
      text = new TextDecoder().decode(readFileSync(file)).replace(/[\r\n]+$/, '');
    } catch (error) {
      throw unusable(name, `cannot be read (${(error as NodeJS.ErrnoException).code})`);
    }
    if (text === '') throw unusable(name, 'is empty');
    return text;
  }

  const username = read('username');
  const token = read('token')?.trim();
  if (token !== undefined && !/^[ -~]+$/.test(token)) {
    throw unusable('token', 'must hold one token, on one line');
  }
  return {
    auth: username && `${username}:${read('password')}`,
    headers: token ? { authorization: `Bearer ${token}` } : {},
    // Node.js pools connections by these three, so new files get new connections.
    ca: read('ca'),
    cert: read('cert'),
    key: read('key'),
  };
}

function unusable(name: Credential, problem: string): RegistryFailure {
  return new RegistryFailure('denied', `the file of --schema-registry-${name}-file ${problem}`);
}
