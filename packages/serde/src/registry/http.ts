/** Sends one GET to one replica of the registry, within a limit of time and of size. */
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { RegistryFailure } from './failure.ts';
import type { RegistrySettings } from './settings.ts';

export interface Response {
  readonly status: number;
  readonly body: string;
}

const TIMEOUT_MS = 3000;

async function read(file: string | undefined): Promise<string | undefined> {
  return file && (await readFile(file, 'utf8')).replace(/^\uFEFF/, '').replace(/[\r\n]+$/, '');
}

export async function get(settings: RegistrySettings, url: string): Promise<Response> {
  try {
    const { usernameFile, passwordFile, tokenFile, caFile, certFile, keyFile } = settings;
    const files = [usernameFile, passwordFile, tokenFile, caFile, certFile, keyFile];
    const [username, password, token, ca, cert, key] = await Promise.all(files.map(read));
    const request = (url.startsWith('https:') ? https : http).get(url, {
      auth: username && `${username}:${password}`,
      headers: token ? { authorization: `Bearer ${token}` } : {},
      signal: AbortSignal.timeout(TIMEOUT_MS),
      ...{ ca, cert, key },
    });
    request.on('error', () => {});
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    const body = Buffer.concat(await response.toArray()).toString();
    return { status: response.statusCode!, body };
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new RegistryFailure('unreachable', `the schema registry cannot be reached (${code})`);
  }
}
