/** Real billing rows, written by Confluent's serializers, under the rule that was made for JSON. */
import { expect, onTestFinished, test } from 'vitest';
import {
  createTopics,
  deserialize,
  freshTopic,
  serialize,
  sharedBootstrap,
  sharedRegistry,
  startProxy,
  tableSchemas,
} from '../../src/index.ts';
import { focus, lines, read, tally } from '../focus-data.ts';
import { deliverIntact, describeVerdict } from './delivered.ts';

/** The topic that rules.yaml names. No other test may use it. */
const TOPIC = 'billing.costs';

/** Decimals and 64-bit integers come back as text. Protobuf has no null, and no absent map. */
function asWritten(received, row) {
  const columns = Object.entries(row).map(([name, written]) => {
    const value = received[name] ?? null;
    if (typeof written === 'number') return [name, Number(value ?? NaN)];
    return [name, JSON.stringify(value) === '{}' ? null : value];
  });
  return Object.fromEntries(columns);
}

test.for(['Avro', 'Avro with decimals', 'Protobuf', 'JSON Schema'])(
  'real billing rows in %s get the verdicts and owners that they get in JSON',
  async (format, { skip }) => {
    skip(!focus, 'the FOCUS sample is not in ../shared/data');
    const upstream = sharedBootstrap();
    const registry = await sharedRegistry();
    await createTopics(upstream, [TOPIC]);
    // The rule only observes. A copy that marks, on another topic, shows each row's own verdict.
    const markedTopic = await freshTopic(upstream, 'billing.marked');
    const markingCopy = read('rules.yaml')
      .replace('name: focus', 'name: marking')
      .replace(`[${TOPIC}]`, `[${markedTopic}]\n  action: Mark`);
    const proxy = await startProxy({
      upstream,
      rules: `${read('rules.yaml')}\n---\n${markingCopy}`,
      args: ['--schema-registry', registry.url],
    });
    onTestFinished(() => void proxy.kill());
    const route = { gateway: proxy.bootstrap, upstream };

    const texts = lines('costs.jsonl');
    const rows = texts.map((text) => JSON.parse(text));
    const value = tableSchemas(rows)[format];
    // The subject is named after the fresh topic, because each format needs a subject of its own.
    const serialization = { registry: registry.url, topic: markedTopic, value };
    const records = await serialize(serialization, texts);
    const [observed, marked] = await Promise.all([
      deliverIntact({ ...route, topic: TOPIC }, records),
      deliverIntact({ ...route, topic: markedTopic }, records),
    ]);

    const invalid = lines('expected.jsonl').map((line) => JSON.parse(line));
    const verdicts = new Map(invalid.map((row) => [row.line - 1, describeVerdict(row)]));
    expect([rows.length, verdicts.size]).toEqual([1000, 75]);
    expect(marked.marks).toEqual(rows.map((_, index) => verdicts.get(index) ?? null));
    expect(observed.marks).toEqual(rows.map(() => null));

    const metrics = await proxy.metrics();
    const counted = (result) => metrics.sumBy('owner', 'records_total', { topic: TOPIC, result });
    const valid = rows.filter((_, index) => !verdicts.has(index));
    expect(counted('valid')).toEqual(tally(valid.map((r) => r.Tags?.business_unit || 'finops')));
    expect(counted('invalid')).toEqual(tally(invalid.map(({ owner }) => owner)));

    const identify = ({ owner, check, reason }: any) => `${owner} ${check} ${reason}`;
    const found = metrics
      .select('violations_total', { topic: TOPIC, rule: 'finops/focus' })
      .flatMap((sample) => Array(sample.value).fill(identify(sample.labels)));
    const wanted = invalid.flatMap((row) => row.violations.map((v) => identify({ ...row, ...v })));
    expect(tally(found)).toEqual(tally(wanted));

    const received = await deserialize(serialization, observed.stored);
    expect(received.map((record, index) => asWritten(record.value, rows[index]))).toEqual(rows);
  },
);
