/**
 * A second record format, for tests of the decoder interface. A value such as `1|ads|7` is a schema
 * id and then the columns. Only a slow registry knows the names and types of the columns.
 */
import { Malformed } from '@kafka-gatekeeper/serde';

const PARSERS = {
  string: String,
  int: BigInt,
  double: Number,
  decimal: String,
  date: Number,
  timestamp: (seconds) => BigInt(seconds) * 1_000_000_000n,
};

/** Answers no request until the test calls `answer` or `fail`. */
export class Registry {
  requests = [];
  fetched = new Map();
  #schemas;
  #reply = Promise.withResolvers();

  constructor(schemas) {
    this.#schemas = schemas;
  }

  async fetch(topic, ids) {
    this.requests.push({ topic, ids });
    await this.#reply.promise;
    for (const id of ids) {
      if (this.#schemas[id]) this.fetched.set(id, Object.entries(this.#schemas[id]));
    }
  }

  answer() {
    this.#reply.resolve();
  }

  fail(error) {
    this.#reply.reject(error);
  }
}

function split({ bytes, valueStart, valueLength }) {
  return bytes.toString('utf8', valueStart, valueStart + valueLength).split('|');
}

function decodedRecord(tree, columns) {
  const at = (slot) => columns.get(tree.nodes[slot].path.join('.'));
  return {
    has: (slot) => slot === 0 || at(slot) !== undefined,
    isNull: (slot) => slot !== 0 && at(slot) === undefined,
    is: (slot, type) => (slot === 0 ? 'map' : at(slot)?.type) === type,
    keys: () => columns.keys(),
    read: (slot, type) => (at(slot)?.type === type ? at(slot).value : undefined),
    readUntyped: (slot) => at(slot).value,
    readWhole: () => new Map([...columns].map(([name, { value }]) => [name, value])),
    isRepeated: () => false,
    describeMismatch: (slot, type) => `is a column of type ${at(slot).type}, not ${type}`,
    text: (slot) => String(at(slot)?.value ?? ''),
  };
}

export function columnsFormat(registry) {
  return (tree) => ({
    prepare(records, topic) {
      const missing = new Set();
      for (const record of records) {
        if (record.valueLength < 0) continue;
        const [id] = split(record);
        if (!registry.fetched.has(id)) missing.add(id);
      }
      return missing.size === 0 ? undefined : () => registry.fetch(topic, [...missing]);
    },
    decode(record) {
      const [id, ...texts] = split(record);
      const schema = registry.fetched.get(id);
      if (!schema) return new Malformed('the schema is unknown');
      if (texts.length !== schema.length) {
        return new Malformed(`the schema has ${schema.length} columns`);
      }
      const columns = new Map();
      for (const [index, [name, type]] of schema.entries()) {
        if (texts[index] !== '') columns.set(name, { type, value: PARSERS[type](texts[index]) });
      }
      return decodedRecord(tree, columns);
    },
  });
}
