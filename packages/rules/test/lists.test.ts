import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { listsOf, loadRules, parseRules, recordView, watchRules } from '../src/index.ts';
import { ListFiles } from '../src/lists/list-files.ts';
import { listDigests } from '../src/lists/reference-lists.ts';
import { resource, scratchDirectory, shard } from './rules.ts';

const ruleWith = (ids, spec = {}, metadata = {}) =>
  resource(
    { lists: { ids }, fields: [{ name: 'id', type: 'string', rule: 'id in lists.ids' }], ...spec },
    'rule',
    metadata,
  );
const configMap = (data, metadata = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'shared', ...metadata },
  data,
});
const IN_FILE = { file: 'ids.txt' };
const IN_CONFIG_MAP = { configMap: { name: 'shared', key: 'ids' } };

function write(directory, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    const text = typeof content === 'string' ? content : JSON.stringify(content, null, 1);
    writeFileSync(join(directory, name), text);
  }
  return directory;
}
const load = (files) => loadRules(write(scratchDirectory(), files));

/** Which of the ids a1, b2 and c3 pass. */
function passing(rules) {
  const passes = (id) => {
    const record = recordView({ value: JSON.stringify({ id }) });
    return rules.forTopic('t').validate(record).violations.length === 0;
  };
  return ['a1', 'b2', 'c3'].filter(passes).join();
}

describe('a list', () => {
  test.each([
    ['the rule', { 'r.json': ruleWith({ values: ['a1', 'b2'] }) }],
    ['a file', { 'r.json': ruleWith(IN_FILE), 'ids.txt': 'a1\nb2\n' }],
    [
      'a JSON file before the rule',
      { 'r.json': ruleWith({ file: 'a.json' }), 'a.json': ['a1', 'b2'] },
    ],
    [
      'a YAML file below the rule',
      { 'r.json': ruleWith({ file: 'l/a.yaml' }), 'l/a.yaml': '[a1, b2]' },
    ],
    ['a manifest', { 'r.json': ruleWith(IN_CONFIG_MAP), 'c.json': configMap({ ids: 'a1\nb2' }) }],
    [
      'a shard',
      { 's.json': shard({ ...ruleWith(IN_CONFIG_MAP), listEntries: { ids: ['a1', 'b2'] } }) },
    ],
  ])('from %s gives the same verdicts and the same digest', async (_, files) => {
    const rules = await load(files);
    const [inline] = parseRules(JSON.stringify(ruleWith({ values: ['a1', 'b2'] })), 'r').rules;
    expect(passing(rules)).toBe('a1,b2');
    expect(listDigests(rules.rules[0])).toEqual([['ids', listDigests(inline)[0][1]]]);
    expect(rules.rules[0]).not.toHaveProperty('listEntries');
  });

  test('keeps the spelling of numbers in values', () => {
    const yaml = JSON.stringify(ruleWith({ values: 'X' })).replace(
      '"X"',
      '[012345678901, 1.10, 12345678901234567890, true]',
    );
    expect(parseRules(yaml, 'r.yaml').rules[0].spec.lists.ids.values).toEqual([
      '012345678901',
      '1.10',
      '12345678901234567890',
      'true',
    ]);
  });

  test.each([
    [IN_FILE, {}, /r\.json:\d+: spec\.lists\.ids: .*ids\.txt: cannot be read: no such file/],
    [IN_FILE, { 'ids.txt': '\n' }, /ids\.txt: has no entries/],
    [IN_FILE, { 'ids.txt/x': '' }, /ids\.txt: is not a regular file/],
    [IN_FILE, { 'ids.txt': 'x'.repeat(2 ** 24 + 1) }, /is larger than 16 MiB/],
    [{ values: [] }, {}, /spec\.lists\.ids: has no entries/],
    [{ ...IN_FILE, values: ['a'] }, {}, /set one of values, file and configMap$/],
    [{ fiel: 'x' }, {}, /unknown key "fiel". Did you mean "file"/],
    [{ values: ['a'] }, { 'ids.json': ['a'] }, /a reference list that no rule names/],
    [{ configMap: { name: 'other/x', key: 'k' } }, {}, /with no namespace/],
    [IN_CONFIG_MAP, {}, /Add its manifest to them, as "kubectl get configmap shared -n a -o yaml"/],
    [IN_CONFIG_MAP, { 'c.json': configMap({ ids: 'x' }, { namespace: 'b' }) }, /is not among/],
    [IN_CONFIG_MAP, { 'c.json': configMap({ Ids: 'x' }) }, /key ids: .* no such key. Did you/],
    [
      IN_CONFIG_MAP,
      { 'c.json': configMap({ ids: 'x'.repeat(600_000) }) },
      /spec\.lists\.ids: .*too large for a configMap.*lists\.volumes/,
    ],
  ])('%j stops the start, with the place and the cause (%#)', async (source, files, message) => {
    const rule = ruleWith(source, {}, { namespace: 'a' });
    await expect(load({ 'r.json': rule, ...files })).rejects.toThrow(message);
  });
});

describe('on a reload', () => {
  async function start(ids = 'a1\nb2\n') {
    const directory = write(scratchDirectory(), { 'r.json': ruleWith(IN_FILE), 'ids.txt': ids });
    const first = await loadRules(directory, { listFiles: new ListFiles(200) });
    const after = (files, previous = first) => loadRules(write(directory, files), { previous });
    return { directory, first, after };
  }

  test("the revision follows a list's entries, and not its layout", async () => {
    const { first, after } = await start();
    expect((await after({ 'ids.txt': ' a1\r\n\r\nb2' })).revision).toBe(first.revision);
    const grown = await after({ 'ids.txt': 'a1\nb2\nc3\n' });
    expect(grown.revision).not.toBe(first.revision);
    expect([passing(first), passing(grown)]).toEqual(['a1,b2', 'a1,b2,c3']);
  });

  test('a file that has not changed is not parsed again', async () => {
    const { first, after } = await start();
    const edited = await after({ 'r.json': ruleWith(IN_FILE, { action: 'Mark' }) });
    expect(listsOf(edited.rules[0]).get('ids')).toBe(listsOf(first.rules[0]).get('ids'));
  });

  test('an emptied or removed file keeps its entries, and holds up no other change', async () => {
    const { directory, after } = await start();
    const emptied = await after({ 'ids.txt': '', 'r.json': ruleWith(IN_FILE, { action: 'Mark' }) });
    rmSync(join(directory, 'ids.txt'));
    const removed = await after({}, emptied);
    expect([passing(removed), removed.rules[0].spec.action]).toEqual(['a1,b2', 'Mark']);
    expect([...emptied.skipped, ...removed.skipped]).toEqual([
      expect.stringMatching(/^GatekeeperRule rule keeps the last good entries.*has no entries/),
      expect.stringContaining('no such file'),
    ]);
  });

  test('a file that ends within an entry keeps its entries', async () => {
    const { after } = await start();
    const cut = await after({ 'ids.txt': 'a1\nb' });
    expect([passing(cut), cut.skipped]).toEqual(['a1,b2', [expect.stringContaining('cut off')]]);
  });

  test('a shorter file counts only once its writer has stopped', async () => {
    const { directory, after } = await start('a1\nb2\nc3\n');
    const file = join(directory, 'ids.txt');
    const writer = setInterval(() => writeFileSync(file, '\n', { flag: 'a' }), 10);
    const meanwhile = await after({ 'ids.txt': 'a1\n' }).finally(() => clearInterval(writer));
    expect([passing(meanwhile), meanwhile.skipped]).toEqual(['a1,b2,c3', []]);
    expect(passing(await after({}, meanwhile))).toBe('a1');
  });

  test('the watcher follows a file in another directory, even one that was missing', async () => {
    const root = write(scratchDirectory(), { 'rules/r.json': ruleWith({ file: '../ids.txt' }) });
    let state;
    const watcher = watchRules(join(root, 'rules'), {
      pollMs: 20,
      onLoad: (rules) => (state = passing(rules)),
      onError: ({ message }) => (state = message),
    });
    onTestFinished(() => watcher.close());
    await expect.poll(() => state).toContain('no such file');
    for (const ids of ['a1', 'a1,b2']) {
      write(root, { 'ids.txt': ids.replace(',', '\n') });
      await expect.poll(() => state).toBe(ids);
    }
  });
});

describe('a rule from the operator, with a file', () => {
  const other = resource({ topics: ['u'] }, 'other', { namespace: 'b' });
  function pod() {
    const root = write(scratchDirectory(), {
      'lists/a/ids.txt': 'a1\n',
      'lists/ab/ids.txt': 'b2\n',
      'secrets/password': 'c3\n',
    });
    symlinkSync('../../secrets/password', join(root, 'lists/a/link'));
    const loadWith = (file, spec = {}, previous?) => {
      const rule = ruleWith({ file }, spec, { namespace: 'a' });
      write(root, { 'rules/s.json': shard(rule, other) });
      return loadRules(join(root, 'rules'), { previous });
    };
    return { root, loadWith };
  }

  test("reads it from its namespace's volume", async () => {
    expect(passing(await pod().loadWith('ids.txt'))).toBe('a1');
  });

  test('cannot tell a file outside that volume from a missing one, and stops no other rule', async () => {
    const { root, loadWith } = pod();
    const outside = ['../../secrets/password', join(root, 'secrets/password'), '../ab/ids.txt'];
    for (const file of ['missing', 'link', ...outside]) {
      const { rules, skipped } = await loadWith(file);
      expect(rules.map(({ metadata }) => metadata.name)).toEqual(['other']);
      expect(skipped).toEqual([
        expect.stringMatching(
          /^GatekeeperRule a\/rule is not in force.*no such file in the mounted volume$/,
        ),
      ]);
    }
  });

  test("cannot start a line about another team's rule in the proxy's status", async () => {
    const { skipped } = await pod().loadWith('x\nGatekeeperRule b/other is broken');
    expect(skipped.join('\n').match(/^GatekeeperRule \S+/gm)).toEqual(['GatekeeperRule a/rule']);
  });

  test("is not read once its namespace's files have used up their budget", async () => {
    const { root, loadWith } = pod();
    // A file that is not text is refused at once, and counts toward the budget all the same.
    write(root, { 'lists/a/0': '\0'.repeat(2 ** 24), 'lists/a/1': '\0'.repeat(2 ** 24) });
    const lists = { first: { file: '0' }, second: { file: '1' }, ids: IN_FILE };
    const over = await loadWith('ids.txt', { lists });
    expect(over.skipped.at(-1)).toMatch(/lists\.ids: .*other list files already have 32 MiB/);
    expect(passing(await loadWith('ids.txt', {}, over))).toBe('a1');
  });

  test('keeps its last good version, less the rights that the new one gives up', async () => {
    const { loadWith } = pod();
    const enforcing = await loadWith('ids.txt', { action: 'Reject' });
    const mistyped = await loadWith('missing', { action: 'Reject' }, enforcing);
    expect(passing(mistyped)).toBe('a1');
    expect(mistyped.revision).toBe(enforcing.revision);
    const relaxed = await loadWith('missing', {}, mistyped);
    expect([passing(relaxed), relaxed.forTopic('t').strictestAction]).toEqual(['a1', 'Observe']);
  });

  test('keeps enforcing on the topics that a new version with a mistyped file still names', async () => {
    const { loadWith } = pod();
    const fields = [...ruleWith(IN_FILE).spec.fields, { name: 'cost', type: 'decimal' }];
    const monitors = [{ name: 'usual', outlier: { field: 'cost', factor: 100 } }];
    const spec = { action: 'Reject', topics: ['t', 'gone'], samples: {}, fields, monitors };
    const before = await loadWith('ids.txt', { ...spec, deadLetter: { topic: 'letters' } });
    const after = await loadWith('missing', { action: 'Reject' }, before);
    const [kept] = after.forTopic('t').rules;
    expect(kept.spec).toMatchObject({ action: 'Reject', topics: ['t'] });
    expect([kept.spec.samples, kept.spec.monitors, kept.spec.deadLetter].filter(Boolean)).toEqual(
      [],
    );
    expect(after.forTopic('gone')).toBeUndefined();
    expect((await loadWith('missing', { topics: ['v'] }, after)).forTopic('t')).toBeUndefined();
  });
});

test('of two shards with one generation of a rule, the later edition of its lists wins', async () => {
  const edition = (listEdition, id) => ({
    ...ruleWith(IN_CONFIG_MAP, {}, { generation: 1, listEdition }),
    listEntries: { ids: [id] },
  });
  const files = { '0.json': shard(edition(1, 'a1')), '1.json': shard(edition(2, 'b2')) };
  expect(passing(await load(files))).toBe('b2');
});
