/** The rule that is imported from a generated Avro or Protobuf schema agrees with that schema. */
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseRules, recordView } from '../../../rules/src/index.ts';
import { Malformed, parseSchema } from '../../../serde/src/index.ts';
import { record } from '../../../serde/test/avro/avro.ts';
import { CASES } from '../../../serde/test/avro/generated.ts';
import { referenceFor } from '../../../serde/test/avro/reference.ts';
import { generate } from '../../../serde/test/protobuf/generate.ts';
import { importRule } from '../../src/import/import-rule.ts';
import { STRICTER } from '../../src/import/notes.ts';

const seed = Number(process.env.SEED ?? 1);
const numRuns = Number(process.env.BINARY_SCHEMAS ?? 48);

/** Each case that a rule's comments may list as stricter, and the values that show it. */
const EXCUSES = [
  [STRICTER.double, /must be .*double/, /^"(NaN|-?Infinity)"$/],
  [STRICTER.time, /must be .*(time|date)/, /^(-?\d+$|\{"seconds")/],
  [STRICTER.duration, /must be a string/, /^\{"seconds"/],
  [STRICTER.enum, /must be a string/, /^-?\d+$/],
] as const;

/** Returns how many of the records pass. Any other must be one that the rule's comments warn of. */
async function countPassing(text, prefix, payloads) {
  const schema = parseSchema(text);
  const source = { schema, origin: 'a test', part: 'value', advice: [] };
  const { yaml } = importRule(source, { topic: ['t'] });
  const registry = { schema: () => schema, latest: async () => schema };
  const rules = parseRules(yaml, 'rule.yaml', { decoding: { registry } });
  expect(await rules.schemaProblems(rules.rules[0]), yaml).toEqual([]);

  const [explain, pasted] = [rules.explainer('t'), await rules.pastedJson('t')];
  const accepted = payloads.filter(
    (bytes) => !(schema.recordType().read(bytes, 0, bytes.length) instanceof Malformed),
  );
  let passing = 0;
  for (const payload of accepted) {
    const value = Buffer.concat([Buffer.from(prefix), payload]);
    const { violations } = explain({ value });
    const unexcused = violations.filter(({ message, values }) =>
      EXCUSES.every(
        ([note, why, shown]) =>
          !yaml.includes(note) || !why.test(message) || !shown.test(values[0].value),
      ),
    );
    expect(
      unexcused.map(({ check, message, values }) => ({ check, message, values })),
      text.text,
    ).toEqual([]);
    if (violations.length > 0) continue;
    passing++;
    const sample = rules.forTopic('t').readable(recordView({ value }));
    expect(explain({ value: pasted.readable(sample) }).violations, sample).toEqual([]);
  }
  return passing;
}

test('an Avro rule raises no warning, and passes what avsc writes, also as a pasted sample', async () => {
  let passing = 0;
  for (const { schema, value } of await fc.sample(CASES, { seed, numRuns })) {
    const whole = record('Whole', { id: 'string', x: schema });
    const payload = referenceFor(whole).write({ id: '', x: value });
    const text = { format: 'Avro', text: JSON.stringify(whole) };
    passing += await countPassing(text, [0, 0, 0, 0, 1], [payload]);
  }
  expect(passing).toBeGreaterThan(numRuns / 2);
});

test('a Protobuf rule raises no warning, and passes what decodes, also as a pasted sample', async () => {
  const schemas = numRuns / 6;
  let passing = 0;
  for (let count = 0; count < schemas; count++) {
    const { text, references, records } = generate(`${seed}/${count}`, 10);
    passing += await countPassing(
      { format: 'Protobuf', text, references },
      [0, 0, 0, 0, 1, 0],
      records,
    );
  }
  expect(passing).toBeGreaterThan(4 * schemas);
});
