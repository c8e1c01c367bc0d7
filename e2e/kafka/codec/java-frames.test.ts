import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as wire from '@kafka-gatekeeper/wire';
import { beforeAll, expect, test } from 'vitest';
import { readSpecs } from '../../../packages/wire/scripts/kafka-specs.ts';
import {
  KAFKA_VERSION,
  kafkaJars,
  OLD_KAFKA_VERSION,
  ROOT,
  run,
  runJava,
  scratchDirectory,
} from '../../src/index.ts';
import { covers, sampleMessage, toKafkaJson } from './samples.ts';

const APIS: wire.Api<any, any>[] = Object.values(wire.apis);
const RELEASES = [KAFKA_VERSION, OLD_KAFKA_VERSION];
const UNKNOWN_TAGS = [{ tag: 1000, data: Buffer.from('from a newer Kafka') }];

const clientsJar = async (release) =>
  join(await kafkaJars(release), `kafka-clients-${release}.jar`);

function* samplesOf(api, specs) {
  for (let version = api.minVersion; version <= api.maxVersion; version++) {
    for (const name of [`${api.name}Request`, `${api.name}Response`]) {
      const release = RELEASES.find((r) => covers(specs[r].get(name)?.validVersions, version));
      if (!release) throw new Error(`No release has ${name} v${version}`);
      const spec = specs[release].get(name);
      for (const shape of ['full', 'nulls', 'empty'] as const) {
        const tagged = shape === 'full' && covers(spec.flexibleVersions, version);
        const content = {
          body: sampleMessage(spec, version, shape),
          unknownTags: tagged ? UNKNOWN_TAGS : [],
        };
        yield { release, name, apiKey: api.key, version, correlationId: 7, shape, ...content };
      }
    }
  }
}

async function serialize(release, samples) {
  const sources = [join(import.meta.dirname, 'Serialize.java')];
  const input = samples.map((sample) => `${toKafkaJson(sample)}\n`).join('');
  const { stdout } = await runJava({ main: 'Serialize', sources, version: release }, { input });
  const lines = stdout.split('\n');
  return samples.map((sample, index) => {
    const frame = Buffer.concat([Buffer.alloc(4), Buffer.from(lines[index]!, 'base64')]);
    frame.writeInt32BE(frame.length - 4);
    return { ...sample, frame };
  });
}

let frames;
beforeAll(async () => {
  const specs = {};
  for (const release of RELEASES) specs[release] = readSpecs(await clientsJar(release));
  const samples = APIS.flatMap((api) => [...samplesOf(api, specs)]);
  const byRelease = [...Map.groupBy(samples, ({ release }) => release)];
  frames = (await Promise.all(byRelease.map(([release, own]) => serialize(release, own)))).flat();
});

function roundTrip(api, { name, version, frame }) {
  if (name.endsWith('Response')) {
    const decoded = wire.decodeResponse(api, version, frame);
    return { decoded, encoded: wire.encodeResponse(api, { version, correlationId: 7 }, decoded) };
  }
  const header = wire.readRequestHeader(frame, api);
  const decoded = api.request.decode(frame.subarray(header.bodyStart), version);
  return { decoded, encoded: wire.encodeRequest(api, header, decoded) };
}

test.for(APIS)('every version of $name reads and writes as in Java', (api) => {
  const own = frames.filter(({ apiKey }) => apiKey === api.key);
  expect(own).toHaveLength((api.maxVersion - api.minVersion + 1) * 6);

  for (const sample of own) {
    const { name, version, shape, body, unknownTags, frame } = sample;
    const label = `${name} v${version} (${shape})`;
    const { decoded, encoded } = roundTrip(api, sample);
    expect(decoded, label).toMatchObject(body);
    expect(decoded.unknownTags ?? [], label).toEqual(unknownTags);
    expect(encoded.toString('hex'), label).toBe(frame.toString('hex'));
  }
});

test("the committed tables are what the pinned jars' specs generate", async () => {
  const [fresh, committed] = [
    scratchDirectory('tables'),
    join(ROOT, 'packages/wire/src/generated'),
  ];
  const jars = await Promise.all(RELEASES.map(clientsJar));
  await run(process.execPath, [join(ROOT, 'packages/wire/scripts/generate.ts'), ...jars, fresh]);

  const read = (directory) =>
    readdirSync(directory).map((name) => [name, readFileSync(join(directory, name), 'utf8')]);
  expect(read(committed)).toEqual(read(fresh));
});
