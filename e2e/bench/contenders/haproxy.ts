import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  Child,
  installed,
  isPortFree,
  reservePorts,
  run,
  scratchDirectory,
  waitFor,
} from '../../src/index.ts';
import type { Authority } from '../../src/index.ts';
import type { Contender } from './contender.ts';

async function haproxyCommand(): Promise<string> {
  if (spawnSync('haproxy', ['-v']).status === 0) return 'haproxy';
  const script = join(import.meta.dirname, 'install-haproxy');
  return join(
    await installed('haproxy', [script], (directory) => run(script, [directory])),
    'haproxy',
  );
}

export async function haproxyVersion(): Promise<string> {
  return /version ([\d.]+)/.exec((await run(await haproxyCommand(), ['-v'])).stdout)![1]!;
}

/**
 * HAProxy in TCP mode, with one thread. It inspects nothing, so it shows the best possible speed.
 */
export async function startHaproxy(broker: string, authority?: Authority): Promise<Contender> {
  const [port, directory] = [await reservePorts(), scratchDirectory('haproxy')];
  const [config, pem] = [join(directory, 'haproxy.cfg'), join(directory, 'tls.pem')];
  const identity = await authority?.issue('haproxy');
  if (identity) writeFileSync(pem, identity.cert + identity.key);
  writeFileSync(
    config,
    `global
  nbthread 1
  maxconn 100
  tune.bufsize 262144
listen kafka
  mode tcp
  timeout connect 30s
  timeout client 10m
  timeout server 10m
  bind 127.0.0.1:${port}${identity ? ` ssl crt ${pem}` : ''}
  server broker ${broker}
`,
  );
  const child = new Child(await haproxyCommand(), ['-db', '-f', config]);
  await waitFor('HAProxy to listen', async () => !child.running || !(await isPortFree(port)));
  if (!child.running) throw child.failure('did not start');
  return { child, port, ca: authority?.cert, warmUpSeconds: 0.5 };
}
