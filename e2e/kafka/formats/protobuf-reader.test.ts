/** Our Protobuf reader beside Google's own compiler and library, on generated schemas and records. */
import { execFile } from 'node:child_process';
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, expect, test } from 'vitest';
import { parseSchema } from '../../../packages/serde/src/index.ts';
import { bundledFiles } from '../../../packages/serde/src/protobuf/bundled.ts';
import { Budget } from '../../../packages/serde/src/protobuf/budget.ts';
import { readProtoText } from '../../../packages/serde/src/protobuf/proto-text.ts';
import { generate } from '../../../packages/serde/test/protobuf/generate.ts';
import { readPlain } from '../../../packages/serde/test/protobuf/plain.ts';
import { installSerializers } from '../../src/index.ts';

const SCHEMAS = Number(process.env.PROTOBUF_SCHEMAS ?? 60);
const RECORDS = 40;

let cases;

async function askGoogle(generated) {
  const script = join(import.meta.dirname, 'google_protobuf.py');
  const python = await installSerializers();
  const running = promisify(execFile)(python, ['-B', script], { maxBuffer: Infinity });
  const questions = generated.map(({ text, references, records, mutants }) => ({
    files: { 'main.proto': text, 'common.proto': references[0].text },
    records: [...records, ...mutants].map((bytes) => bytes.toString('base64')),
  }));
  running.child.stdin.end(JSON.stringify(questions));
  return JSON.parse((await running).stdout);
}

beforeAll(async () => {
  const generated = Array.from({ length: SCHEMAS }, (_, seed) => generate(seed, RECORDS));
  const answers = await askGoogle(generated);
  cases = generated.map((each, seed) => ({ seed, ...each, ...answers[seed] }));
});

/** The descriptors include those of Google's own files, so the bundled types are not used. */
function asDescriptors({ descriptors: { 'main.proto': text, ...imported } }) {
  const references = Object.entries(imported).map(([name, each]) => ({ name, text: each }));
  return { text, references };
}

test.each([
  ['text', ({ text, references }) => ({ text, references })],
  ['descriptors', asDescriptors],
])('with the schema as %s, every record has the value that Google gives it', (_, sourceOf) => {
  for (const each of cases) {
    const type = parseSchema({ format: 'Protobuf', ...sourceOf(each) }).recordType();
    for (const [at, bytes] of [...each.records, ...each.mutants].entries()) {
      if (each.values[at] === 'disputed') continue;
      const place = `seed ${each.seed}: ${bytes.toString('hex')}`;
      expect(readPlain(type, bytes), place).toEqual(each.values[at]);
    }
  }
});

test("the indexes that Confluent's serializer writes name the same message in either form", () => {
  for (const each of cases) {
    for (const { text, references } of [each, asDescriptors(each)]) {
      const schema = parseSchema({ format: 'Protobuf', text, references });
      const picked = schema.recordType(each.innerIndexes).shape();
      const named = schema.recordType('shop.Root.Inner').shape();
      expect(picked, `seed ${each.seed}`).toEqual(named);
    }
  }
  expect(cases.some(({ innerIndexes }) => innerIndexes[1] > 0)).toBe(true);
});

test('Google reads many of the records, refuses many, and has no answer for only a few', () => {
  const values = cases.flatMap((each) => each.values);
  const share = (outcome) => values.filter((value) => value === outcome).length / values.length;
  expect(share('malformed')).toBeGreaterThan(0.2);
  expect(share('malformed')).toBeLessThan(0.5);
  expect(share('disputed')).toBeLessThan(0.005);
});

test("the bundled types are those of Google's own files", async () => {
  const packages = join(await installSerializers(), '../../lib/*/site-packages');
  const paths = globSync(`${packages}/{google/type,grpc_tools/_proto/google/protobuf}/*.proto`);
  const googles = paths.map((path) => readProtoText(readFileSync(path, 'utf8'), new Budget()));
  const typesOf = (file) => [...file.messages, ...file.enums];
  for (const bundled of bundledFiles().filter((file) => file.package.startsWith('google.'))) {
    const real = googles.filter((file) => file.package === bundled.package).flatMap(typesOf);
    for (const type of typesOf(bundled)) {
      expect(type).toEqual(real.find(({ name }) => name === type.name));
    }
    if (bundled.package === 'google.type') expect(typesOf(bundled)).toHaveLength(real.length);
  }
});
