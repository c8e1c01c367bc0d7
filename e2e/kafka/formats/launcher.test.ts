import { expect, onTestFinished, test } from 'vitest';
import { Child, isPortFree, Registry, reservePorts, ROOT, run } from '../../src/index.ts';

const makeRegistry = (...variables) => ['-s', '-C', ROOT, 'registry', ...variables];

test('make registry serves at the URL that it prints, holds its port, and ends on SIGTERM', async () => {
  const port = await reservePorts();
  const make = new Child('make', makeRegistry(`PORT=${port}`));
  onTestFinished(() => void make.stop());
  const registry = new Registry(await make.waitForLine(/^http:\S+$/));
  await registry.register('a/b', { type: 'AVRO', schema: { type: 'fixed', name: 'A', size: 1 } });
  expect(await registry.call('GET', '/subjects')).toEqual(['a/b']);

  const second = await run('make', makeRegistry(`PORT=${port}`), { mayFail: true });
  expect(second.code).not.toBe(0);
  expect(second.stderr).toContain(`cannot listen on 127.0.0.1:${port}: the port is in use`);

  await make.stop('SIGTERM');
  await expect.poll(() => isPortFree(port)).toBe(true);
});

test("make registry's default port is not that of make kafka", async () => {
  const { stdout } = await run('make', ['--dry-run', ...makeRegistry()]);
  expect(stdout).toContain("--port='28081'");
});
