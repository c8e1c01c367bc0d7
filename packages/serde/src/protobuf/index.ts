/**
 * Protobuf. A schema goes from text (proto-text.ts) or a descriptor (descriptor.ts) to declarations,
 * and from those to message types (link.ts). read.ts reads a record of such a type.
 */
import { Malformed } from '../decoder.ts';
import { SchemaError, type BinaryType, type Schema, type SchemaText } from '../schema.ts';
import { Budget } from './budget.ts';
import { bundledFiles } from './bundled.ts';
import type { FileDeclaration } from './declarations.ts';
import { readDescriptor } from './descriptor.ts';
import { link } from './link.ts';
import { messageAtIndexes, messageNamed } from './pick-message.ts';
import { readProtoText } from './proto-text.ts';
import { readMessage } from './read.ts';
import { reflectionFilesFor } from './reflection-types.ts';
import { rewriteMessage } from './rewrite.ts';
import { shapeOf } from './shapes.ts';
import type { MessageType } from './types.ts';

/** Text that declares anything has a brace or a semicolon. */
const BASE64 = /^[A-Za-z\d+/][A-Za-z\d+/=\r\n]*$/;

function readFile(text: string, budget: Budget): FileDeclaration {
  if (!BASE64.test(text.trim())) return readProtoText(text, budget);
  return readDescriptor(Buffer.from(text, 'base64'), budget);
}

function readReference(name: string, text: string, budget: Budget): FileDeclaration {
  try {
    return readFile(text, budget);
  } catch (error) {
    if (!(error instanceof SchemaError)) throw error;
    throw new SchemaError(`in its import ${name}, ${error.message}`);
  }
}

function binaryType(type: MessageType): BinaryType {
  return {
    format: 'Protobuf',
    read: (bytes, start, end) => readMessage(type, bytes, start, end),
    rewrite: ({ bytes }, wanted) => rewriteMessage(type, wanted, '', bytes),
    shape: () => shapeOf(type),
  };
}

export function parseProtobuf(source: SchemaText): Schema {
  const { references = [] } = source;
  const budget = new Budget();
  const own = readFile(source.text, budget);
  if (own.messages.length === 0) throw new SchemaError('it declares no message');
  const imported = references.map(({ name, text }) => readReference(name, text, budget));
  const referenceNames = new Set(references.map(({ name }) => name));
  const reflection = reflectionFilesFor([own, ...imported].flatMap(({ imports }) => imports));
  const messages = link(own, [...imported, ...bundledFiles(), ...reflection], referenceNames);
  return {
    source,
    messageNames: messages.map(({ type }) => type.fullName),
    recordType(message = [0]) {
      const type =
        typeof message === 'string'
          ? messageNamed(messages, message)
          : messageAtIndexes(messages, message);
      return type instanceof Malformed ? type : binaryType(type);
    },
  };
}
