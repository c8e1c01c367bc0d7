import { hash } from 'node:crypto';
import { parseRules, recordView } from '@kafka-gatekeeper/rules';
import { parse } from 'yaml';
import { suggestRule } from '../../src/suggest/index.ts';

/** A string or a buffer is the record's bytes, and null is a tombstone. */
function viewOf(record) {
  const isRaw = record === null || typeof record === 'string' || Buffer.isBuffer(record);
  return recordView({ value: isRaw ? record : JSON.stringify(record) });
}

export function sourceOf(records, recordsAsJson = true) {
  return {
    name: 'sample',
    recordsAsJson,
    progress: () => ({ done: 0, total: undefined }),
    async *read() {
      yield records.map((record, index) => ({ place: { line: index + 1 }, view: viewOf(record) }));
    },
  };
}

export async function suggest(records, registry?) {
  const suggestion = await suggestRule(sourceOf(records, !registry), { topic: 't', registry });
  const validator = parseRules(suggestion.yaml, 'rule.yaml').forTopic('t');
  const { spec } = parse(suggestion.yaml);
  return {
    ...suggestion,
    spec,
    fields: Object.fromEntries(spec.fields.map(({ name, ...field }) => [name, field])),
    failing: (record) => validator.validate(viewOf(record)).violations.map(({ check }) => check),
  };
}

export const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));

export function shuffled(items, seed) {
  const keyed = items.map((item, index) => [hash('sha1', `${seed} ${index}`), item]);
  return keyed.toSorted(([a], [b]) => (a < b ? -1 : 1)).map(([, item]) => item);
}
