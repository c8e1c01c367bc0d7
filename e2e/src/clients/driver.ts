import { globSync } from 'node:fs';
import { join } from 'node:path';
import { Child, type ChildOptions, run } from '../child.ts';
import { installed, installedPython, tool } from '../install.ts';
import { startJava } from '../kafka/release.ts';

export type ClientName = 'java' | 'librdkafka' | 'kafkajs' | 'franz-go' | 'sarama' | 'kafka-python';

const here = (path: string): string => join(import.meta.dirname, path);

function goProgram(): Promise<string> {
  return installed('go-clients', globSync(here('go/*')).sort(), async (directory) => {
    // Unoptimised, for a quicker first build.
    const flags = ['-buildvcs=false', '-gcflags=all=-N -l', '-o', join(directory, 'driver')];
    await run(await tool('go'), ['build', ...flags], {
      cwd: here('go'),
      env: { CGO_ENABLED: '0' },
    });
  });
}

function python(): Promise<string> {
  return installedPython('python-clients', here('python/requirements.txt'));
}

/** Does the slow installs now, and not within some test's time limit. */
export async function installDrivers(): Promise<void> {
  await Promise.all([goProgram(), python()]);
}

async function launch(client: ClientName, options: ChildOptions): Promise<Child> {
  switch (client) {
    case 'java': {
      const sources = globSync(here('java/*.java')).sort();
      const jvmFlags = [`-Djdk.net.hosts.file=${here('java/hosts')}`];
      return startJava({ main: 'Driver', sources, jvmFlags }, options);
    }
    case 'kafkajs':
      return new Child(process.execPath, [here('kafkajs/driver.ts')], options);
    case 'franz-go':
    case 'sarama':
      return new Child(join(await goProgram(), 'driver'), [client], options);
    case 'librdkafka':
    case 'kafka-python':
      return new Child(await python(), ['-B', here('python/driver.py'), client], options);
  }
}

/** The process of one client library. It serves any number of producers and consumers. */
export class Driver {
  readonly child: Promise<Child>;
  readonly #calls = new Map<number, PromiseWithResolvers<unknown>>();
  #lastId = 0;

  constructor(name: string, start: (options: ChildOptions) => Promise<Child>) {
    const onOutput = (line: string): void => this.#settle(line);
    this.child = start({ name: `The driver of ${name}`, onOutput }).then((child) => {
      void child.exited.then((status) => {
        for (const call of this.#calls.values()) call.reject(child.failure(`ended (${status})`));
      });
      return child;
    });
  }

  async call<T = void>(op: string, handle: string, fields: object = {}): Promise<T> {
    const child = await this.child;
    if (!child.running) throw child.failure('has ended');
    const id = ++this.#lastId;
    const call = Promise.withResolvers<unknown>();
    this.#calls.set(id, call);
    child.process.stdin.write(`${JSON.stringify({ ...fields, id, op, handle })}\n`);
    return (await call.promise) as T;
  }

  #settle(line: string): void {
    const reply = JSON.parse(line) as { id: number; result?: unknown; error?: string };
    const call = this.#calls.get(reply.id);
    this.#calls.delete(reply.id);
    if (reply.error === undefined) call?.resolve(reply.result);
    else call?.reject(new Error(reply.error));
  }
}

export function startDriver(client: ClientName): Driver {
  return new Driver(client, (options) => launch(client, options));
}

const drivers = new Map<ClientName, Driver>();

/** This process's driver for a client, which starts on first use. */
export function driverOf(client: ClientName): Driver {
  const driver = drivers.get(client) ?? startDriver(client);
  drivers.set(client, driver);
  return driver;
}
