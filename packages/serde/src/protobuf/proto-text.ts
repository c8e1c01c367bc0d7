/** Reads the declarations of `.proto` text. */
import type { Enum, Field, NamespaceBase, ReflectionObject, Type } from 'protobufjs';
import { SchemaError } from '../schema.ts';
import type { Budget } from './budget.ts';
import { featuresOfSyntax, REQUIRED } from './declarations.ts';
import type { EnumDeclaration, Features, FieldDeclaration } from './declarations.ts';
import type { FileDeclaration, MessageDeclaration } from './declarations.ts';
import { loadProtobufjs } from './load-protobufjs.cjs';
import { firstLineOf, simplify } from './simplify.ts';

type Types = Pick<FileDeclaration, 'messages' | 'enums'>;

const FEATURE_NAMES = ['field_presence', 'enum_type', 'utf8_validation', 'message_encoding'];

/** `simplify` has turned each feature into a plain option. */
function featuresOf({ options }: ReflectionObject, inherited: Features): Features {
  if (options === undefined) return inherited;
  const own = FEATURE_NAMES.filter((name) => name in options).map((name) => [name, options[name]]);
  return { ...inherited, ...Object.fromEntries(own) };
}

function fieldOf(field: Field, inherited: Features): FieldDeclaration {
  let features = featuresOf(field, inherited);
  if ('rule' in field && field.rule === 'required') features = { ...features, ...REQUIRED };
  return {
    // The files that protobufjs ships have their names in camel case.
    name: field.protoName ?? field.name,
    number: field.id,
    type: field.type,
    isRepeated: field.repeated,
    oneof: field.options?.['oneof'] ?? field.partOf?.name,
    features,
  };
}

function messageOf(type: Type, inherited: Features): MessageDeclaration {
  const features = featuresOf(type, inherited);
  const isImplied = type.options?.['implied'] === true;
  return {
    name: type.name,
    fields: type.fieldsArray.map((field) => fieldOf(field, features)),
    isMapEntry: isImplied || type.options?.['map_entry'] === true,
    isImplied,
    ...typesIn(type, features),
  };
}

function enumOf(type: Enum, inherited: Features): EnumDeclaration {
  const values = Object.entries(type.values);
  return { name: type.name, values, features: featuresOf(type, inherited) };
}

function typesIn({ nestedArray }: NamespaceBase, features: Features): Types {
  const protobuf = loadProtobufjs();
  const messages = nestedArray.filter((type) => type instanceof protobuf.Type);
  const enums = nestedArray.filter((type) => type instanceof protobuf.Enum);
  return {
    messages: messages.map((type) => messageOf(type, features)),
    enums: enums.map((type) => enumOf(type, features)),
  };
}

export function declarationsIn(namespace: NamespaceBase, syntax: string): Types {
  return typesIn(namespace, featuresOfSyntax(syntax));
}

function parse(text: string) {
  try {
    return loadProtobufjs().parse(text, { keepCase: true });
  } catch (error) {
    throw new SchemaError((error as Error).message);
  }
}

export function readProtoText(source: string, budget: Budget): FileDeclaration {
  const { text, syntax } = simplify(source, budget);
  const { root, package: name, imports = [] } = parse(text);
  const namespace = name === undefined ? root : root.define(name);
  // What a file has above its `package` line belongs to the package too.
  const features = featuresOf(namespace, featuresOf(root, featuresOfSyntax(syntax)));
  const above = typesIn(root, features);
  const below = namespace === root ? { messages: [], enums: [] } : typesIn(namespace, features);
  return {
    package: name ?? '',
    imports,
    messages: [...above.messages, ...below.messages],
    enums: [...above.enums, ...below.enums],
    lineOf: (word) => firstLineOf(word, source),
  };
}
