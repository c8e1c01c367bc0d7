import { expect, test } from 'vitest';
import { freshTopic } from '../../src/index.ts';
import { installation, LIST_FILES, render } from '../installation.ts';
import {
  apply,
  applyAndWait,
  conditionOf,
  configMap,
  kubectl,
  rule,
  teamListSpec,
  waitUntil,
} from '../kubectl.ts';
import { pinnedProducer, record } from '../traffic.ts';

const { kafka, release } = await installation();
const pods = await release.readyPods('proxy');

/** Sends one record of a team through each proxy, and returns how many of them were bad. */
async function violationsFrom(topic: string, team: string) {
  const count = () => release.sum('violations_total', { topic, owner: team });
  const before = await count();
  for (const pod of pods) {
    await using producer = await pinnedProducer(pod);
    await producer.send(topic, record(team, 1));
  }
  return (await count()) - before;
}

const stalledMessage = (name: string, namespace = 'team-a') =>
  expect.poll(async () => (await conditionOf('Stalled', `gkr ${name} -n ${namespace}`)).message);
const accounts = (count: number) => Array.from({ length: count }, (_, i) => 1e11 + i).join('\n');

test("a list follows its ConfigMap, in the rule's namespace only, and outlasts its loss", async () => {
  const topic = await freshTopic(kafka.bootstrap, 'listed');
  const spec = teamListSpec(topic, { configMap: { name: 'teams', key: 'all' } });
  const edit = (data: Record<string, string>) => apply([configMap('team-a', 'teams', data)]);
  await apply([configMap('team-b', 'teams', { all: 'web' }), rule('team-a', 'listed', spec)]);
  await stalledMessage('listed').toBe(
    'spec.lists.teams: namespace team-a has no ConfigMap teams. No version of this resource is in force.',
  );

  await edit({ all: 'search\n' });
  await waitUntil('Ready', 'team-a', 'gkr/listed');
  expect([await violationsFrom(topic, 'search'), await violationsFrom(topic, 'web')]).toEqual([
    0, 3,
  ]);

  await edit({ all: 'search\nweb\n' });
  const editions = async () =>
    (await release.statuses()).map(
      ({ resources }) => resources.find(({ name }) => name === 'listed')!.listEdition,
    );
  await expect.poll(editions).toEqual([2, 2, 2]);

  await edit({ other: 'search\n' });
  await stalledMessage('listed').toMatch(
    /ConfigMap teams, key all: .*no such key.*Generation 1 stays/,
  );
  expect([await violationsFrom(topic, 'web'), await violationsFrom(topic, 'ads')]).toEqual([0, 3]);
  await kubectl('delete gkr listed -n team-a');
});

test('a list too large for a ConfigMap is refused by name, and works as a mounted file', async () => {
  const topic = await freshTopic(kafka.bootstrap, 'mounted');
  const data = { 'many.txt': accounts(70_000) };
  const spec = teamListSpec(topic, { configMap: { name: 'many', key: 'many.txt' } });
  await apply([configMap('team-a', 'many', data), configMap(release.name, LIST_FILES, data)]);
  await apply([rule('team-a', 'many', spec)]);
  await stalledMessage('many').toMatch(
    /^spec\.lists\.teams: .*too large.*lists\.volumes.*as a file/,
  );

  await applyAndWait(rule('team-a', 'many', teamListSpec(topic, { file: 'many.txt' })));
  expect(await violationsFrom(topic, '100000069999')).toBe(0);
  expect(await violationsFrom(topic, '100000070000')).toBe(3);

  const url = `${await release.consoleUrl()}/api/v1`;
  const tryAs = async (role: 'admin' | 'viewer') => {
    const authorization = `Bearer ${await release.token(role)}`;
    const headers = { authorization, 'content-type': 'application/json' };
    const { yaml } = await (await fetch(`${url}/rules/team-a%2Fmany`, { headers })).json();
    const records = `${record('100000069999', 1)}\n${record('web', 1)}`;
    const body = JSON.stringify({ rules: yaml, records });
    return (await fetch(`${url}/playground`, { method: 'POST', headers, body })).json();
  };
  await expect
    .poll(() => tryAs('admin'))
    .toMatchObject({ verdicts: [{ violations: [] }, { violations: [{ check: 'team' }] }] });
  expect((await tryAs('viewer')).problems).toEqual([expect.stringContaining('only admins')]);
  await kubectl('delete gkr many -n team-a');
});

test("a file that a team may not have or does not have shows in that rule's status alone", async () => {
  const named = (namespace: string, name: string, file: string) =>
    rule(namespace, name, teamListSpec(name, { file }));
  await apply([
    named('team-a', 'outside', '../../rules/gateway.json'),
    named('team-a', 'absent', 'absent.txt'),
    named('team-b', 'unmounted', 'many.txt'),
  ]);
  await applyAndWait(rule('team-b', 'inline', teamListSpec('inline', { values: ['web'] })));
  await stalledMessage('outside').toContain('spec.lists.teams.file: on Kubernetes, file must be');
  await stalledMessage('unmounted', 'team-b').toContain("the chart's lists.volumes.team-b");
  await expect
    .poll(() => conditionOf('Ready', 'gkr absent -n team-a'))
    .toMatchObject({
      status: 'False',
      message: expect.stringContaining('team-a/absent.txt: no such file in the mounted volume'),
    });
  await kubectl('delete gkr outside absent -n team-a');
  await kubectl('delete gkr unmounted inline -n team-b');
});

test('the API server refuses an id that YAML has read as a number', async () => {
  const numeric = rule('team-a', 'numeric', teamListSpec('numeric', { values: [1001] }));
  expect((await apply([numeric], { mayFail: true })).stderr).toMatch(
    /lists\.teams\.values.*string/,
  );
});

test("without lists.readConfigMaps, the operator's cluster role names every ConfigMap", async () => {
  const unnamed = async (readConfigMaps: boolean) =>
    (await render<any>({ lists: { readConfigMaps } }))
      .filter(({ kind }) => kind === 'ClusterRole')
      .flatMap(({ rules }) => rules)
      .filter(({ resources, resourceNames }) => resources.includes('configmaps') && !resourceNames);
  expect([await unnamed(true), await unnamed(false)]).toMatchObject([[{ verbs: ['get'] }], []]);
});
