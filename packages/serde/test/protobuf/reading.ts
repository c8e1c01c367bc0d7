import { readableJson } from '../../src/binary/readable-json.ts';
import { Malformed, parseSchema } from '../../src/index.ts';

export const protobuf = (text, references?) =>
  parseSchema({ format: 'Protobuf', text, references });
export const proto3 = (text) => protobuf(`syntax = "proto3"; ${text}`);

/** The record as JSON, or the cause if it is malformed. */
export function read(schema, ...parts) {
  const bytes = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const datum = schema.recordType().read(bytes, 0, bytes.length);
  return datum instanceof Malformed ? datum.cause : readableJson(datum);
}
