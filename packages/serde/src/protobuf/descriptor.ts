/** Reads the declarations of a FileDescriptorProto, which is itself a Protobuf message. */
import { DatumMap, type Datum, type DatumList } from '../binary/datum.ts';
import { Malformed } from '../decoder.ts';
import { SchemaError } from '../schema.ts';
import { Budget } from './budget.ts';
import { featuresOfSyntax, REQUIRED } from './declarations.ts';
import type { EnumDeclaration, Features, FieldDeclaration } from './declarations.ts';
import type { FileDeclaration, MessageDeclaration } from './declarations.ts';
import { link } from './link.ts';
import { readProtoText } from './proto-text.ts';
import { readMessage } from './read.ts';
import type { MessageType } from './types.ts';

/** The parts of a descriptor that matter here. Each kind of options has its features elsewhere. */
const DESCRIPTOR = `edition = "2023";
message File {
  string package = 2; repeated string imports = 3; repeated Message messages = 4;
  repeated Enum enums = 5; Options options = 8; string syntax = 12;
  message Options { Features features = 50; }
}
message Message {
  string name = 1; repeated Field fields = 2; repeated Message messages = 3;
  repeated Enum enums = 4; Options options = 7;
  message Options { bool map_entry = 7; Features features = 12; }
}
message Field {
  string name = 1; int32 number = 3; Label label = 4; Type type = 5; string type_name = 6;
  Options options = 8; int32 oneof_index = 9;
  message Options { Features features = 21; }
  enum Label { OPTIONAL = 1; REQUIRED = 2; REPEATED = 3; }
  enum Type {
    DOUBLE = 1; FLOAT = 2; INT64 = 3; UINT64 = 4; INT32 = 5; FIXED64 = 6; FIXED32 = 7; BOOL = 8;
    STRING = 9; GROUP = 10; MESSAGE = 11; BYTES = 12; UINT32 = 13; ENUM = 14; SFIXED32 = 15;
    SFIXED64 = 16; SINT32 = 17; SINT64 = 18;
  }
}
message Enum {
  string name = 1; repeated Value values = 2; Options options = 3;
  message Value { string name = 1; int32 number = 2; }
  message Options { Features features = 7; }
}
message Features {
  Presence field_presence = 1; EnumType enum_type = 2; Utf8 utf8_validation = 4;
  Encoding message_encoding = 5;
  enum Presence { EXPLICIT = 1; IMPLICIT = 2; LEGACY_REQUIRED = 3; }
  enum EnumType { OPEN = 1; CLOSED = 2; }
  enum Utf8 { VERIFY = 2; NONE = 3; }
  enum Encoding { LENGTH_PREFIXED = 1; DELIMITED = 2; }
}`;

const NAME = /^[A-Za-z_]\w{0,499}$/;
const DOTTED_NAME = /^[\w.]{0,1000}$/;
const MAX_PACKAGE_PARTS = 100;
/** An import's name is only for errors to quote. */
const MAX_IMPORT_LENGTH = 1000;

let fileType: MessageType | undefined;

/** One message of a descriptor. */
class Part {
  readonly #values: ReadonlyMap<string, Datum>;

  constructor(datum: Datum | undefined) {
    this.#values = new Map(datum instanceof DatumMap ? datum.entries() : []);
  }

  get(name: string): Datum {
    return this.#values.get(name) ?? null;
  }

  text(name: string, pattern?: RegExp): string {
    const text = `${(this.get(name) as string | bigint | null) ?? ''}`;
    if (pattern === undefined || pattern.test(text)) return text;
    throw new SchemaError(`the descriptor has a bad name: ${JSON.stringify(text.slice(0, 40))}`);
  }

  part(name: string): Part {
    return new Part(this.get(name));
  }

  list<T>(name: string, read: (item: Datum, index: number) => T): T[] {
    return Array.from((this.get(name) as DatumList).items(), read);
  }

  features(inherited: Features): Features {
    const own = [...this.part('options').part('features').#values];
    const set = own.filter(([, value]) => value !== null);
    return set.length === 0 ? inherited : { ...inherited, ...Object.fromEntries(set) };
  }
}

function fieldOf(field: Part, inherited: Features): FieldDeclaration {
  let features = field.features(inherited);
  if (field.get('type') === 'GROUP') features = { ...features, message_encoding: 'DELIMITED' };
  if (field.get('label') === 'REQUIRED') features = { ...features, ...REQUIRED };
  return {
    name: field.text('name', NAME),
    number: Number(field.get('number')),
    type: field.text('type_name', DOTTED_NAME) || field.text('type').toLowerCase(),
    isRepeated: field.get('label') === 'REPEATED',
    oneof: field.text('oneof_index') || undefined,
    features,
  };
}

/** What a type takes from the file or message around it. */
interface Outer {
  /** Empty, or the names of the messages with a dot after each. */
  readonly prefix: string;
  readonly features: Features;
  readonly budget: Budget;
}

function enumOf(type: Part, { prefix, features, budget }: Outer): EnumDeclaration {
  const name = type.text('name', NAME);
  budget.addType(prefix + name);
  const values = type.list('values', (item) => {
    const value = new Part(item);
    return [value.text('name', NAME), Number(value.get('number'))] as const;
  });
  return { name, values, features: type.features(features) };
}

function messageOf(message: Part, outer: Outer): MessageDeclaration {
  const { prefix, budget } = outer;
  const name = message.text('name', NAME);
  budget.addType(prefix + name);
  const features = message.features(outer.features);
  const fields = message.list('fields', (field, index) => {
    budget.addField(prefix + name, index);
    return fieldOf(new Part(field), features);
  });
  return {
    name,
    fields,
    isMapEntry: message.part('options').get('map_entry') === true,
    isImplied: false,
    ...typesIn(message, { prefix: `${prefix}${name}.`, features, budget }),
  };
}

function typesIn(holder: Part, outer: Outer) {
  return {
    messages: holder.list('messages', (message) => messageOf(new Part(message), outer)),
    enums: holder.list('enums', (type) => enumOf(new Part(type), outer)),
  };
}

export function readDescriptor(bytes: Buffer, budget: Budget): FileDeclaration {
  fileType ??= link(readProtoText(DESCRIPTOR, new Budget()), [])[0]!.type;
  const datum = readMessage(fileType, bytes, 0, bytes.length);
  if (datum instanceof Malformed) {
    throw new SchemaError(`it is neither .proto text nor a descriptor in base64: ${datum.cause}`);
  }
  const file = new Part(datum);
  const name = file.text('package', DOTTED_NAME);
  if (name.split('.').length > MAX_PACKAGE_PARTS) {
    throw new SchemaError(`its package has more than ${MAX_PACKAGE_PARTS} parts`);
  }
  const features = file.features(featuresOfSyntax(file.text('syntax') || 'proto2'));
  const imports = file.list('imports', (each) => (each as string).slice(0, MAX_IMPORT_LENGTH));
  return { package: name, imports, ...typesIn(file, { prefix: '', features, budget }) };
}
