import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import {
  type Grant,
  loginOf,
  type ProxyOptions,
  type ProxyProcess,
  type SaslMechanism,
  scratchDirectory,
  spawnProxy,
} from '../../src/index.ts';

/** What an application's user may do. */
export const APPLICATION: Grant[] = [
  { on: 'TOPIC', name: 'costs*', operations: ['WRITE', 'READ'] },
  { on: 'GROUP', name: '*', operations: ['READ'] },
];

export function secretFile(content: string): string {
  const file = join(scratchDirectory('secret'), 'secret');
  writeFileSync(file, `${content}\n`);
  return file;
}

/** The flags that make the product log in as a user. */
export function ownLogin(user: string, mechanism: SaslMechanism, secret?: string): string[] {
  const file = secretFile(secret ?? loginOf(user, mechanism).password);
  const credentials =
    mechanism === 'OAUTHBEARER'
      ? ['--sasl-token-file', file]
      : ['--sasl-username-file', secretFile(user), '--sasl-password-file', file];
  return ['--sasl-mechanism', mechanism, ...credentials];
}

/** A proxy that may never get ready, and that ends with the test. For tests that run in turn. */
export async function proxyForTest(options: ProxyOptions): Promise<ProxyProcess> {
  const proxy = await spawnProxy(options);
  onTestFinished(() => void proxy.kill());
  return proxy;
}
