/** Short ways to write Avro schemas and bytes, and to look at what the reader gives. */
import { DatumList, DatumMap } from '../../src/binary/datum.ts';
import { Malformed, parseSchema } from '../../src/index.ts';

const textOf = (schema) => (schema instanceof String ? String(schema) : JSON.stringify(schema));

/** Marks a schema's text as it is, where any other value would be turned into JSON. */
export const verbatim = (text) => new String(text);

export function typeOf(schema, references = {}) {
  return parseSchema({
    format: 'Avro',
    text: textOf(schema),
    references: Object.entries(references).map(([name, json]) => ({ name, text: textOf(json) })),
  }).recordType();
}

export function record(name, fields, attributes = {}) {
  const listed = Object.entries(fields).map(([field, type]) => ({ name: field, type }));
  return { type: 'record', name, fields: listed, ...attributes };
}

export const array = (items) => ({ type: 'array', items });
export const map = (values) => ({ type: 'map', values });
export const enumeration = (name, ...symbols) => ({ type: 'enum', name, symbols });
export const fixed = (size, attributes = {}) => ({ type: 'fixed', name: 'F', size, ...attributes });
export const logical = (type, logicalType) => ({ type, logicalType });
export const decimal = (precision, scale) => ({ ...logical('bytes', 'decimal'), precision, scale });

export const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');

export function plain(datum) {
  if (datum instanceof DatumList) return Array.from(datum.items(), plain);
  if (!(datum instanceof DatumMap)) return datum;
  return new Map(Array.from(datum.entries(), ([key, value]) => [key, plain(value)]));
}

/** Reads from the middle of a buffer, as from a batch, so that reading past the end would show. */
export function readLazily(type, bytes) {
  const batch = Buffer.concat([hex('ff ff ff'), bytes, Buffer.alloc(16)]);
  return type.read(batch, 3, 3 + bytes.length);
}

/** The whole value, or a Malformed. */
export const read = (schema, bytes) => plain(readLazily(typeOf(schema), hex(bytes)));

export function causeOf(schema, bytes) {
  const result = readLazily(typeOf(schema), hex(bytes));
  return result instanceof Malformed ? result.cause : 'no fault';
}
