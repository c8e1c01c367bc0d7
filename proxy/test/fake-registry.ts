/** A schema registry whose answers the test controls, and Avro records for it. */
import { OutsideSchema, parseSchema, Unchecked } from '@kafka-gatekeeper/serde';
import { Writer } from '@kafka-gatekeeper/wire';
import { fakeGateway, LIMITS, rulesWith } from './relayed.ts';

export const KNOWN = 1;
/** The registry has this schema, and the proxy has not fetched it yet. */
export const NEW = 2;
export const UNREGISTERED = 3;

const SCHEMA = parseSchema({
  format: 'Avro',
  references: [],
  text: JSON.stringify({
    type: 'record',
    name: 'Row',
    fields: [
      { name: 'team', type: 'string' },
      { name: 'n', type: 'int' },
      { name: 'padding', type: 'string' },
    ],
  }),
});
const DOWN = new Unchecked('the registry is down');

/** A record of the team `ads`. Avro writes strings and ints as Kafka's records do. */
export function avro(id, n, padding = 0) {
  const framed = new Writer(64).int8(0).int32(id);
  return framed
    .varbytes(Buffer.from('ads'))
    .varint(n)
    .varbytes(Buffer.alloc(padding, 'x'))
    .finish();
}

export class FakeRegistry {
  /** The steps that were run. */
  requests = [];
  isUp = true;
  /** Steps wait for this. */
  answered = Promise.resolve();
  #schemas = new Map([[KNOWN, SCHEMA]]);
  #versions = new Set();

  /** Returns the function that lets steps end. */
  hang() {
    const { promise, resolve } = Promise.withResolvers();
    this.answered = promise;
    return resolve;
  }

  prepare(queries, asker) {
    const open = [...queries].filter(
      ({ id, subject }) => !this.#schemas.has(id) || (subject && !this.#versions.has(id)),
    );
    if (open.length === 0) return undefined;
    return async () => {
      this.requests.push({ ids: open.map(({ id }) => id), asker });
      await this.answered;
      for (const { id } of this.isUp ? open : []) {
        this.#schemas.set(id, id === UNREGISTERED ? new OutsideSchema('it is unknown') : SCHEMA);
        this.#versions.add(id);
      }
    };
  }

  schema(id) {
    return this.#schemas.get(id) ?? DOWN;
  }

  isVersionOf(id) {
    return this.#versions.has(id) || DOWN;
  }
}

/** `reload` puts another version of the rule in force. */
export function gatewayWithRegistry(spec = {}, limits = {}) {
  const registry = new FakeRegistry();
  const load = (changed) => rulesWith(changed, { decoding: { registry } });
  let rules = load(spec);
  const gateway = {
    ...fakeGateway(),
    rules: () => rules,
    schemas: registry,
    limits: { ...LIMITS, holdTimeoutMs: 60_000, acks0HoldTimeoutMs: 60_000, ...limits },
  };
  return { registry, gateway, reload: (changed) => (rules = load(changed)) };
}
