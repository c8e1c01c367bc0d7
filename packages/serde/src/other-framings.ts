/** Names the framing of a record that could not be read, so that its owner knows what to change. */
import type { RecordView } from './decoder.ts';
import { findFraming, spanOf, type PartName } from './framing.ts';

const NOT_READ = "which is not read. Use Confluent's framing";
const SET_REGISTRY =
  'it looks like Avro or Protobuf from a schema registry. To read it, set --schema-registry';

/** Each framing's first bytes in hex, and the length of its prefix. */
const PREFIXES = [
  { name: "AWS Glue's framing", starts: /^03(00|05)/, bytes: 18 },
  { name: "Apicurio 2's framing with an 8-byte id", starts: /^0000000000/, bytes: 9 },
  { name: "Avro's single-object encoding", starts: /^c301/, bytes: 10 },
  { name: 'an Avro container file', starts: /^4f626a01/, bytes: 4 },
];
const TELLING_BYTES = 5;

/** A clause such as "it looks like AWS Glue's framing", or undefined if the bytes do not tell. */
export function describeOtherFraming(record: RecordView, part: PartName): string | undefined {
  const { bytes, start, end } = spanOf(record, part);
  const first = bytes.toString('hex', start, Math.min(end, start + TELLING_BYTES));
  const known = PREFIXES.find((each) => each.starts.test(first) && end - start >= each.bytes);
  if (known) return `it looks like ${known.name}, ${NOT_READ}`;
  const inHeader = record.headers().some(({ key }) => key.startsWith(`apicurio.${part}.`));
  return inHeader ? `it names its schema in Apicurio's headers, a framing ${NOT_READ}` : undefined;
}

/** As `describeOtherFraming`, for a program that has no registry. */
export function describeAnyFraming(record: RecordView, part: PartName): string | undefined {
  if (findFraming(record, part) === undefined) return describeOtherFraming(record, part);
  return SET_REGISTRY;
}

/** Whether the cause of a malformed record is that it names a schema, and no registry is set. */
export function asksForRegistry(cause: string): boolean {
  return cause.endsWith(SET_REGISTRY);
}
