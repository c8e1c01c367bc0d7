import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { loadRules, watchRules } from '../src/index.ts';
import { resource, scratchDirectory, shard } from './rules.ts';

const NO_POLLING = 3_600_000;

const ruleNamed = (name) => JSON.stringify(resource({}, name));

/** Gives a function that waits for the next event, and checks it. */
function watch(path, options = {}) {
  const events = [];
  const watcher = watchRules(path, {
    pollMs: NO_POLLING,
    onLoad: ({ rules }) =>
      events.push(`loaded [${rules.map(({ metadata }) => metadata.name).join()}]`),
    onError: ({ message }) => events.push(message),
    ...options,
  });
  onTestFinished(() => watcher.close());
  return async (expected) => {
    await expect.poll(() => events.length).toBeGreaterThan(0);
    expect(events.shift()).toContain(expected);
  };
}

test.each(['.', 'rules.json'])(
  'each swap of the ..data link applies, watching %s',
  async (name) => {
    const directory = scratchDirectory();
    const publish = (version) => {
      mkdirSync(join(directory, `..${version}`));
      writeFileSync(join(directory, `..${version}`, 'rules.json'), ruleNamed(`v${version}`));
      symlinkSync(`..${version}`, join(directory, '..data_tmp'));
      renameSync(join(directory, '..data_tmp'), join(directory, '..data'));
      rmSync(join(directory, `..${version - 1}`), { recursive: true, force: true });
    };
    publish(0);
    symlinkSync('..data/rules.json', join(directory, 'rules.json'));
    const next = watch(join(directory, name));
    await next('loaded [v0]');
    for (const version of [1, 2, 3]) {
      publish(version);
      await next(`loaded [v${version}]`);
    }
  },
);

test.each(['.', 'rules.json'])(
  'a removed, emptied or corrupt file is only an error, watching %s',
  async (name) => {
    const file = join(scratchDirectory(), 'rules.json');
    writeFileSync(file, ruleNamed('good'));
    const next = watch(join(file, '..', name));
    await next('loaded [good]');
    rmSync(file);
    await next(name === '.' ? 'holds no rules' : 'no such file');
    writeFileSync(file, '');
    await next('the file is empty');
    writeFileSync(file, '{"Topics": [');
    await next('syntax error');
    writeFileSync(file, ruleNamed('good'));
    await next('loaded [good]');
    writeFileSync(file, '{"Topics": []}');
    await next('loaded []');
  },
);

test('polling finds a change that sends no event', async () => {
  const [target, link] = [scratchDirectory(), scratchDirectory()].map((each) =>
    join(each, 'rules.json'),
  );
  writeFileSync(target, ruleNamed('before'));
  symlinkSync(target, link);
  const next = watch(link, { pollMs: 20 });
  await next('loaded [before]');
  writeFileSync(target, ruleNamed('after'));
  await next('loaded [after]');
});

test('a reload keeps the compiled form of unchanged rules', async () => {
  const file = join(scratchDirectory(), 'rules.json');
  const write = (action) =>
    writeFileSync(
      file,
      JSON.stringify({
        kind: 'List',
        items: [resource({}, 'same'), resource({ action }, 'edited')],
      }),
    );
  write('Mark');
  const first = await loadRules(file);
  write('Reject');
  const second = await loadRules(file, { previous: first });
  expect(second.rules[0]).toBe(first.rules[0]);
  expect(second.forTopic('t').strictestAction).toBe('Reject');
  expect(second.revision).not.toBe(first.revision);
});

test('a resource that becomes unreadable, and readable again, is told at the same revision', async () => {
  const file = join(scratchDirectory(), 'shard.json');
  const publish = (spec) => writeFileSync(file, shard(resource(spec)));
  const loads = [];
  publish({});
  watch(file, { onLoad: (ruleSet) => loads.push(ruleSet) });
  await expect.poll(() => loads.length).toBe(1);
  publish({ fromTheFuture: true });
  await expect.poll(() => loads.length).toBe(2);
  publish({});
  await expect.poll(() => loads.length).toBe(3);
  expect(loads.map(({ skipped }) => skipped.length)).toEqual([0, 1, 0]);
  expect(new Set(loads.map(({ revision }) => revision)).size).toBe(1);
});

test('reloads keep to the chosen gateway', async () => {
  const file = join(scratchDirectory(), 'rules.json');
  const items = [resource({}, 'ours'), resource({ gateway: 'staging' }, 'theirs')];
  writeFileSync(file, JSON.stringify({ kind: 'List', items }));
  await watch(file, { gateway: 'staging' })('loaded [theirs]');
});
