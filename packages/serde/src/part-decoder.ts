/** The one place that decides in which format a record's value, or its key, is read. */
import { BinaryRecord } from './binary/binary-record.ts';
import { Malformed, OutsideSchema, Unchecked } from './decoder.ts';
import type { Decoded, DecodedRecord, FastDecoder, RecordView } from './decoder.ts';
import { ROOT_SLOT, type FieldTree } from './field-tree.ts';
import { findFraming, readMessageIndexes, spanOf } from './framing.ts';
import type { Framing, PartName, Span } from './framing.ts';
import { afterPrefix, createFastJsonDecoder, JsonDecoder } from './json/json-decoder.ts';
import { describeAnyFraming, describeOtherFraming } from './other-framings.ts';
import type { SchemaLookup, SchemaQuery } from './registry/lookup.ts';
import type { BinaryType, JsonType, Schema, RecordType } from './schema.ts';

/** What a rule says of how a part is written. With none of these, it is JSON or names its schema. */
export interface PartSchema {
  /** The schema of a part that has no framing. */
  readonly type?: RecordType;
  /** The part must name a version of this subject. */
  readonly subject?: string;
  /** Whether the part must name a schema, so that plain JSON is wrong. */
  readonly isFramed?: boolean;
  /** Whether the part is a binary key that a person has typed as its readable JSON. */
  readonly isTypedKey?: boolean;
}

const READ_AS_JSON = 'it names no schema, so it is read as JSON';
const NO_REGISTRY = new Unchecked('the rule names a subject, and --schema-registry is not set');

export class PartDecoder {
  /** Whether a record may name a schema that has to be fetched. */
  readonly usesRegistry: boolean;
  readonly #part: PartName;
  readonly #tree: FieldTree;
  readonly #schema: PartSchema;
  readonly #registry: SchemaLookup | undefined;
  readonly #json: JsonDecoder;

  constructor(part: PartName, tree: FieldTree, schema: PartSchema = {}, registry?: SchemaLookup) {
    this.#part = part;
    this.#tree = tree;
    this.#schema = schema;
    this.#registry = registry;
    this.#json = new JsonDecoder(tree);
    this.usesRegistry = !schema.type && (registry !== undefined || schema.subject !== undefined);
  }

  /** What must be known from the registry to decode a record. */
  queryFor(record: RecordView): SchemaQuery | undefined {
    if (!this.usesRegistry || this.#isNull(record)) return undefined;
    const framing = findFraming(record, this.#part);
    if (framing === undefined || framing instanceof Malformed) return undefined;
    return { id: framing.id, subject: this.#schema.subject };
  }

  /** Returns undefined if the part is null. It never throws. The result is valid until the next call. */
  decode(record: RecordView): Decoded | undefined {
    if (this.#isNull(record)) return undefined;
    const { type, isTypedKey } = this.#schema;
    if (isTypedKey) return this.#decodeTypedKey(record);
    if (type) return this.#decodeUnderRule(type, record);
    if (record.valueType && this.#part === 'value')
      return this.#readBinary(record.valueType, spanOf(record, 'value'), 'its schema');
    const framing = this.usesRegistry ? findFraming(record, this.#part) : undefined;
    if (framing instanceof Malformed) return framing;
    return framing ? this.#decodeFramed(framing, record) : this.#decodeUnframed(record);
  }

  /**
   * A faster way to decode common JSON values. Returns undefined if the rule gives a schema, or the
   * field tree is too large. Throws if this process cannot run it. A string in one of `parsedSlots`
   * may spell a time, a date or a number, and the decoder flags those that it recognises.
   */
  createFastDecoder(parsedSlots: ReadonlySet<number>): FastDecoder | undefined {
    if (this.#schema.type || this.#schema.subject !== undefined) return undefined;
    const fast = createFastJsonDecoder(this.#tree, parsedSlots);
    if (fast === undefined || !this.usesRegistry) return fast;
    return {
      output: fast.output,
      // The fast decoder would skip a prefix without looking up its schema.
      decode: (record) =>
        record.bytes[record.valueStart] !== 0 &&
        findFraming(record, 'value') === undefined &&
        fast.decode(record),
    };
  }

  #isNull({ keyLength, valueLength }: RecordView): boolean {
    return (this.#part === 'key' ? keyLength : valueLength) < 0;
  }

  /** Any byte may start Avro, so a part that fails is only told what its first bytes look like. */
  #decodeUnderRule(type: RecordType, record: RecordView): Decoded {
    const span = spanOf(record, this.#part);
    if (type.format === 'JSON Schema') {
      const framing = findFraming(record, this.#part);
      if (framing instanceof Malformed) return framing;
      const json = framing?.isInHeader ? span : (framing?.afterId ?? afterPrefix(span));
      const decoded = this.#readJsonUnder(type, json, "the rule's schema");
      return this.#withHint(decoded, () => describeOtherFraming(record, this.#part));
    }
    const decoded = this.#readBinary(type, span, "the rule's schema");
    return this.#withHint(decoded, () => {
      if (!findFraming(record, this.#part)) return describeOtherFraming(record, this.#part);
      return 'it may name a schema in a registry, but a schema in a rule is for unframed records';
    });
  }

  #decodeUnframed(record: RecordView): Decoded {
    const { subject, isFramed } = this.#schema;
    const span = spanOf(record, this.#part);
    const json = this.#readJson(this.#registry ? span : afterPrefix(span));
    const isJson = !(json instanceof Malformed);
    const describe = this.#registry ? describeOtherFraming : describeAnyFraming;
    const framing = isJson ? undefined : describe(record, this.#part);
    if (framing !== undefined) return this.#withHint(json, () => framing);
    if (subject === undefined && !isFramed) {
      return this.#registry ? this.#withHint(json, () => READ_AS_JSON) : json;
    }
    const wanted = subject === undefined ? 'one' : `a version of ${subject}`;
    const cause = `the ${this.#part} names no schema, and must name ${wanted}`;
    return new OutsideSchema(cause, isJson ? json : undefined);
  }

  /** The quotes of a string may be left out, as most binary keys are strings. */
  #decodeTypedKey(record: RecordView): Decoded {
    const span = spanOf(record, 'key');
    const json = this.#json.decode(span);
    const isJson = !(json instanceof Malformed);
    if (isJson && !json.is(ROOT_SLOT, 'string')) return json;
    const text = isJson
      ? json.read(ROOT_SLOT, 'string')!
      : span.bytes.toString('utf8', span.start, span.end);
    return new BinaryRecord(text, this.#tree, record.keyLength);
  }

  #decodeFramed(framing: Framing, record: RecordView): Decoded {
    const { subject } = this.#schema;
    const schema = this.#registry?.schema(framing.id) ?? NO_REGISTRY;
    if (schema instanceof Unchecked || schema instanceof OutsideSchema) return schema;
    const isInSubject = subject === undefined || this.#registry!.isVersionOf(framing.id, subject);
    if (isInSubject instanceof Unchecked) return isInSubject;
    const decoded = this.#readFramed(schema, framing, spanOf(record, this.#part));
    if (isInSubject) return decoded;
    const cause = `the ${this.#part} has schema ${framing.id}, which is not a version of ${subject}`;
    return new OutsideSchema(cause, decoded instanceof Malformed ? decoded.fields : decoded);
  }

  #readFramed(schema: Schema, framing: Framing, whole: Span): DecodedRecord | Malformed {
    const { id, afterId, isInHeader } = framing;
    const { format } = schema.source;
    const name = `schema ${id}`;
    const path = format === 'Protobuf' ? readMessageIndexes(afterId) : undefined;
    if (path instanceof Malformed) return this.#notIn(format, name, path);
    const type = schema.recordType(path?.indexes);
    if (type instanceof Malformed) return this.#notIn(format, name, type);
    const payload = isInHeader ? whole : { ...afterId, start: path?.end ?? afterId.start };
    if (type.format === 'JSON Schema') return this.#readJsonUnder(type, payload, name);
    return this.#readBinary(type, payload, name, true);
  }

  #readBinary(
    type: BinaryType,
    span: Span,
    schemaName: string,
    isFramed = false,
  ): DecodedRecord | Malformed {
    const root = type.read(span.bytes, span.start, span.end, isFramed);
    if (root instanceof Malformed) return this.#notIn(type.format, schemaName, root);
    const fields = new BinaryRecord(root, this.#tree, span.end - span.start);
    return this.#withRightRoot(fields, 'a record', 'a record or an array');
  }

  #readJsonUnder(type: JsonType, span: Span, schemaName: string): DecodedRecord | Malformed {
    const fields = this.#readJson(span);
    if (fields instanceof Malformed) return fields;
    const fault = type.findFault(span.bytes, span.start, span.end);
    if (fault === undefined) return fields;
    return new OutsideSchema(`the ${this.#part} does not fit ${schemaName}: ${fault}`, fields);
  }

  #readJson(span: Span): DecodedRecord | Malformed {
    const fields = this.#json.decode(span);
    if (!(fields instanceof Malformed)) {
      return this.#withRightRoot(fields, 'a JSON object', 'a JSON object or array');
    }
    if (this.#part === 'value') return fields;
    return new Malformed(`the key is not JSON: ${fields.cause.replace(/^the value/, 'it')}`);
  }

  /** A key may be of any type, but a value must have fields or items. */
  #withRightRoot(
    fields: DecodedRecord & { describeKind(slot: number): string },
    map: string,
    mapOrList: string,
  ): DecodedRecord | Malformed {
    const { acceptsList } = this.#tree;
    if (this.#part === 'key' || fields.is(ROOT_SLOT, 'map')) return fields;
    if (acceptsList && fields.is(ROOT_SLOT, 'list')) return fields;
    const wanted = acceptsList ? mapOrList : map;
    return new Malformed(`the value is ${fields.describeKind(ROOT_SLOT)}, not ${wanted}`);
  }

  #notIn(format: string, schemaName: string, { cause }: Malformed): Malformed {
    return new Malformed(`the ${this.#part} is not ${format} under ${schemaName}: ${cause}`);
  }

  #withHint(decoded: Decoded, describe: () => string | undefined): Decoded {
    if (!(decoded instanceof Malformed) || decoded instanceof OutsideSchema) return decoded;
    const hint = describe();
    return hint === undefined ? decoded : new Malformed(`${decoded.cause}; ${hint}`);
  }
}
