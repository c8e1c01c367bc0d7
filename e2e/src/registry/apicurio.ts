/** Apicurio Registry, a real schema registry that speaks Confluent's API and needs no Kafka. */
import { join } from 'node:path';
import { Child, run } from '../child.ts';
import { installed, tool } from '../install.ts';
import { JVM_FLAGS, maven } from '../kafka/release.ts';
import { scratchDirectory } from '../paths.ts';
import { isPortFree, reservePorts } from '../ports.ts';
import { Registry } from './registry.ts';

export const APICURIO_VERSION = '2.3.1.Final';
const RELEASE = `apicurio-registry-app-${APICURIO_VERSION}`;
const CONFLUENT_API_PATH = '/apis/ccompat/v6';

/** The directory that holds the release's jars. */
export function installApicurio(): Promise<string> {
  return installed(`apicurio-${APICURIO_VERSION}`, [], async (directory) => {
    const downloads = scratchDirectory('apicurio');
    const artifact = `io.apicurio:apicurio-registry-app:${APICURIO_VERSION}:tar.gz:all`;
    await maven(downloads, [`-Dartifact=${artifact}`, 'dependency:copy']);
    await run('tar', ['-xzf', join(downloads, `${RELEASE}-all.tar.gz`), '-C', directory]);
  });
}

export interface RegistryOptions {
  /** 127.0.0.1 by default. */
  host?: string;
  /** A free one by default. */
  port?: number;
}

/** A registry of this process's own. Its schemas are kept in memory, and end with it. */
export class RegistryProcess extends Registry {
  readonly child: Child;

  constructor(url: string, child: Child) {
    super(url);
    this.child = child;
  }

  async stop(): Promise<void> {
    await this.child.kill();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }
}

export function registryUrl(host: string, port: number): string {
  return `http://${host}:${port}${CONFLUENT_API_PATH}`;
}

/** Resolves when the registry answers. */
export async function startRegistry(options: RegistryOptions = {}): Promise<RegistryProcess> {
  const { host = '127.0.0.1', port = await reservePorts() } = options;
  if (!(await isPortFree(port, host))) {
    throw new Error(
      `The registry cannot listen on ${host}:${port}: the port is in use, or the address is not this machine's`,
    );
  }

  const jar = join(await installApicurio(), `${RELEASE}-runner.jar`);
  const directory = scratchDirectory('registry');
  const properties = {
    'java.io.tmpdir': directory,
    'quarkus.http.host': host,
    'quarkus.http.port': port,
    'quarkus.oidc.enabled': false,
    // Two registrations at once can be given the same id, and one then fails. So they take turns.
    'quarkus.thread-pool.max-threads': 1,
  };
  const flags = Object.entries(properties).map(([name, value]) => `-D${name}=${value}`);
  const child = new Child(await tool('java'), [...JVM_FLAGS, ...flags, '-jar', jar], {
    name: 'Apicurio Registry',
    cwd: directory,
  });

  const registry = new RegistryProcess(registryUrl(host, port), child);
  try {
    await child.waitForLine(/Listening on: http/);
    // The first call loads many classes, and is too slow for a client's timeout on a busy machine.
    await registry.call('GET', '/subjects');
  } catch (error) {
    await registry.stop();
    throw error;
  }
  return registry;
}
