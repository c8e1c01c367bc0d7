/** `suggest` on real topics, and through a real registry. */
import { expect, test } from 'vitest';
import {
  freshTopic,
  produceBinary,
  runGatekeeper,
  sharedBootstrap,
  sharedRegistry,
} from '../../src/index.ts';
import { avroCharges, type Charge } from './charges.ts';

const upstream = sharedBootstrap();

function suggest(topic: string, ...flags: string[]) {
  return runGatekeeper(['suggest', '--upstream', upstream, '--topic', topic, ...flags]);
}

test.concurrent('it learns from the newest records of every partition', async () => {
  const topic = await freshTopic(upstream, 'suggest', { partitions: 2 });
  const records = [0, 1].flatMap((partition) =>
    Array.from({ length: 150 }, (_, offset) => {
      const total = partition === 1 && offset === 140 ? 'free' : 1.5;
      const value = offset < 50 ? { retired: true } : { team: `team-${partition}`, total };
      return { partition, value: Buffer.from(JSON.stringify(value)) };
    }),
  );
  await produceBinary(upstream, topic, records);

  const { code, stdout, stderr } = await suggest(topic, '--limit', '200');
  expect(code).toBe(0);
  expect(stdout).toContain(`from 200 records of topic ${topic}. It passes 199 of them.`);
  expect(stdout).toContain('key: team # a guess, with 2 values');
  expect(stdout).not.toContain('retired');
  expect(stderr).toContain('set aside: partition 1, offset 140: total');
});

test.concurrent('it reads Avro through the registry, and asks for that', async () => {
  const topic = await freshTopic(upstream, 'suggest');
  const charges = Array.from({ length: 20 }, (_, id): Charge => [`c${id}`, 'web', '1.50']);
  await produceBinary(upstream, topic, await avroCharges(topic, charges));

  const { url } = await sharedRegistry();
  const [withRegistry, without] = await Promise.all([
    suggest(topic, '--schema-registry', url),
    suggest(topic),
  ]);
  expect(withRegistry.stdout).toContain('It passes 20 of them.');
  expect(withRegistry.stdout).toContain('{name: cost, type: decimal, fromString: false}');
  expect(without).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining('--schema-registry'),
  });
});

test.concurrent('it keeps to --since and --until', async () => {
  const topic = await freshTopic(upstream, 'suggest');
  async function produceWith(field) {
    const value = Buffer.from(JSON.stringify({ [field]: true }));
    await produceBinary(upstream, topic, [{ value }, { value }, { value }]);
    return new Date().toISOString();
  }
  const since = await produceWith('early');
  const until = await produceWith('wanted');
  await produceWith('late');

  const { stdout } = await suggest(topic, '--since', since, '--until', until, '--limit', '2');
  expect(stdout).toContain('from 2 records');
  expect(stdout.match(/(?<=\{name: )\w+/g)).toEqual(['wanted']);
});
