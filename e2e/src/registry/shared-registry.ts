/** One registry for a whole suite. It starts when a test first asks for it. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import { reservePorts } from '../ports.ts';
import { type RegistryProcess, startRegistry } from './apicurio.ts';
import { Registry } from './registry.ts';

/** Names a registry like that of `make registry`, for tests to use in place of starting their own. */
const SHARED_REGISTRY_VARIABLE = 'REGISTRY_TEST_URL';
/** Tests run in other processes than the global setup, so they ask it for the registry here. */
const STARTER_VARIABLE = 'REGISTRY_TEST_STARTER';

/** For a suite's global setup. Returns the teardown. */
export async function offerSharedRegistry(): Promise<() => Promise<void>> {
  let starting: Promise<RegistryProcess> | undefined;
  const starter = createServer((_request, response) => {
    starting ??= startRegistry();
    starting.then(
      ({ url }) => response.end(url),
      (error: Error) => response.writeHead(500).end(error.message),
    );
  });
  const port = await reservePorts();
  await once(starter.listen(port, '127.0.0.1'), 'listening');
  process.env[STARTER_VARIABLE] = `http://127.0.0.1:${port}`;

  return async () => {
    starter.close();
    // A failure to start has been reported to the tests that asked.
    const registry = await starting?.catch(() => undefined);
    await registry?.stop();
  };
}

/** The registry that all tests share. None may stop it: to take it away, use a `RegistryRelay`. */
export async function sharedRegistry(): Promise<Registry> {
  const given = process.env[SHARED_REGISTRY_VARIABLE];
  if (given) return new Registry(given);

  const starter = process.env[STARTER_VARIABLE];
  if (!starter) {
    throw new Error(`Run this through "make kafka-test", or set ${SHARED_REGISTRY_VARIABLE}`);
  }
  const response = await fetch(starter);
  const answer = await response.text();
  if (!response.ok) throw new Error(answer);
  return new Registry(answer);
}
