/** avsc as the reference decoder, with what it lacks added: exact longs and logical types. */
import avsc from 'avsc';
import { Decimal } from 'decimal.js';

const Exact = Decimal.clone({ precision: 200 });
const NANOS = { 'timestamp-millis': 10n ** 6n, 'timestamp-micros': 10n ** 3n };

const LONG = avsc.types.LongType.__with({
  fromBuffer: (bytes) => bytes.readBigInt64LE(),
  toBuffer: (value) => Buffer.from(BigInt64Array.of(value).buffer),
  fromJSON: BigInt,
  toJSON: Number,
  isValid: (value) => typeof value === 'bigint',
  compare: (a, b) => Number(a - b),
});

/** avsc trusts counts, so damaged bytes could keep it busy for hours. This stops it. */
function limitReads(schema, options) {
  const key = { array: 'itemsType', map: 'valuesType' }[schema.type];
  if (key === undefined || options.entered.has(schema)) return undefined;
  options.entered.add(schema);
  const type = avsc.Type.forSchema(schema, options);
  const _read = (tap) => {
    if (++options.reads.count > 10_000) throw new Error('too many items');
    return type[key]._read(tap);
  };
  return Object.create(type, {
    [key]: { value: Object.create(type[key], { _read: { value: _read } }) },
  });
}

function decimalText(bytes, scale = 0) {
  const unsigned = new Exact(`0x${bytes.toString('hex')}`);
  const signed = bytes[0] < 128 ? unsigned : unsigned.minus(Exact.pow(256, bytes.length));
  return signed.div(Exact.pow(10, scale)).toFixed(scale);
}

function definitionsIn(schema, found = new Map()) {
  if (typeof schema !== 'object') return found;
  if (typeof schema.name === 'string' && /^n\d\./.test(schema.name)) found.set(schema.name, schema);
  for (const child of Object.values(schema)) definitionsIn(child, found);
  return found;
}

export function referenceFor(root) {
  const reads = { count: 0 };
  const typeHook = (schema, options) =>
    schema.type === 'long' ? LONG : limitReads(schema, options);
  const type = avsc.Type.forSchema(root, { typeHook, wrapUnions: true, reads, entered: new Set() });
  const definitions = definitionsIn(root);

  /** Turns avsc's value into what a rule should see. A float is marked, as many decimals round to it. */
  function expected(declared, value) {
    const schema = definitions.get(declared) ?? declared;
    if (value === null) return null;
    if (Array.isArray(schema)) {
      const [[name, inner]] = Object.entries(value);
      return expected(
        schema.find((branch) => (branch.name ?? branch.type ?? branch) === name),
        inner,
      );
    }
    if (schema.logicalType === 'decimal') return { text: decimalText(value, schema.scale) };
    if (schema.logicalType === 'date') return { days: value };
    if (schema.logicalType) return { nanos: value * NANOS[schema.logicalType] };
    if (schema === 'int') return BigInt(value);
    if (schema === 'float')
      return { asymmetricMatch: (ours) => Object.is(Math.fround(ours), value) };
    if (schema.type === 'array') return value.map((item) => expected(schema.items, item));
    if (schema.type === 'map') {
      return new Map(Object.keys(value).map((key) => [key, expected(schema.values, value[key])]));
    }
    if (schema.type === 'record') {
      return new Map(schema.fields.map(({ name, type }) => [name, expected(type, value[name])]));
    }
    return Buffer.isBuffer(value) ? value.toString('base64') : value;
  }

  function decode(bytes) {
    reads.count = 0;
    return type.fromBuffer(bytes);
  }

  return {
    write: (value) => type.toBuffer(value),
    read: (bytes) => expected(root, decode(bytes)),
    /** Whether a writer could have made exactly these bytes. */
    couldWrite(bytes) {
      try {
        return type.toBuffer(decode(bytes)).equals(bytes);
      } catch {
        return false;
      }
    },
  };
}
