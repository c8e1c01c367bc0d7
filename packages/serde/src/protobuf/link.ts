/**
 * Resolves the names in a file's messages, and in those that they use. Other messages are left
 * alone, so an import that serves only options need not be complete, or even be there.
 */
import { MAX_SYMBOL_LENGTH } from '../binary/datum.ts';
import { SchemaError } from '../schema.ts';
import type { FieldDeclaration, FileDeclaration, MessageDeclaration } from './declarations.ts';
import { markRequired } from './required.ts';
import { enumScalar, SCALARS, type Scalar } from './scalars.ts';
import { Scope } from './scope.ts';
import { MessageType, type Field } from './types.ts';
import { findWellKnown } from './well-known.ts';
import { WireType } from './wire.ts';

const MAX_FIELD_NUMBER = 2 ** 29 - 1;
const NOT_KEYS = new Set(['double', 'float', 'bytes', 'enum']);
const MAX_LISTED_IMPORTS = 5;
/** The files whose types are in bundled.ts or reflection-types.ts. */
const BUNDLED_IMPORT = /^(?:google\/protobuf\/|google\/type\/|confluent\/)/;

/** A message of the schema's own file, which a record can be. */
export interface OwnMessage {
  readonly type: MessageType;
  readonly isImplied: boolean;
  readonly nested: readonly OwnMessage[];
}

function isValidEntry(type: MessageType): boolean {
  const key = type.field(1)?.scalar;
  const arePlain = type.fields.every((field) => !field.isRepeated && !field.isRequired);
  const isPair = type.fields.length === 2 && type.field(2) !== undefined;
  return arePlain && isPair && key !== undefined && !NOT_KEYS.has(key.name);
}

class Linker {
  /** A Map's iterator also visits what is added on the way, so no chain of types is too long. */
  readonly #types = new Map<Scope, MessageType>();
  readonly #enums = new Map<Scope, Scalar>();
  readonly #referenceNames: ReadonlySet<string>;

  constructor(referenceNames: ReadonlySet<string>) {
    this.#referenceNames = referenceNames;
  }

  ownMessages(outer: Scope, messages: readonly MessageDeclaration[]): OwnMessage[] {
    return messages.map((message) => {
      const scope = outer.child(message.name);
      if (scope.message !== message) throw new SchemaError(`${scope.fullName} is declared twice`);
      const nested = this.ownMessages(scope, message.messages);
      return { type: this.#typeOf(scope), isImplied: message.isImplied, nested };
    });
  }

  fillTypes(): void {
    for (const [scope, type] of this.#types) this.#fill(type, scope);
    for (const type of this.#types.values()) type.wellKnown = findWellKnown(type);
    markRequired([...this.#types.values()]);
  }

  #typeOf(scope: Scope): MessageType {
    if (!this.#types.has(scope)) {
      this.#types.set(scope, new MessageType(scope.fullName, scope.message!.isMapEntry));
    }
    return this.#types.get(scope)!;
  }

  #enumOf(scope: Scope): Scalar {
    if (this.#enums.has(scope)) return this.#enums.get(scope)!;
    const { fullName } = scope;
    const { values } = scope.enum!;
    if (values.length === 0) throw new SchemaError(`${fullName} has no values`);
    if (values.some(([name]) => name.length > MAX_SYMBOL_LENGTH)) {
      throw new SchemaError(`${fullName} has a value of more than ${MAX_SYMBOL_LENGTH} characters`);
    }
    const scalar = enumScalar(fullName, scope.enum!);
    this.#enums.set(scope, scalar);
    return scalar;
  }

  #fill(type: MessageType, scope: Scope): void {
    for (const declaration of scope.message!.fields) {
      const { name, number } = declaration;
      if (number < 1 || number > MAX_FIELD_NUMBER) {
        const range = `1 to ${MAX_FIELD_NUMBER}`;
        throw new SchemaError(`${type.fullName}.${name} has a number outside ${range}`);
      }
      if (type.fieldNames.has(name) || type.field(number)) {
        throw new SchemaError(`${type.fullName}.${name} has the name or number of another field`);
      }
      type.add(this.#fieldOf(declaration, scope));
    }
    if (type.isMapEntry && !isValidEntry(type)) {
      const needs = 'a key that is an integer, a bool or a string, and one value';
      throw new SchemaError(`the map entry ${type.fullName} must have ${needs}`);
    }
  }

  #fieldOf(declaration: FieldDeclaration, scope: Scope): Field {
    const { name, number, isRepeated, oneof, features } = declaration;
    const named = SCALARS.has(declaration.type) ? undefined : this.#find(declaration, scope);
    const scalar = named?.enum ? this.#enumOf(named) : SCALARS.get(declaration.type);
    const message = named?.message ? this.#typeOf(named) : undefined;
    // A map, and a message that is its value, have a length whatever the file's encoding is.
    const isInMap = message?.isMapEntry === true || scope.message!.isMapEntry;
    const isGroup = features.message_encoding === 'DELIMITED' && !isInMap;
    const isImplicit = features.field_presence === 'IMPLICIT' && !message && oneof === undefined;
    return {
      name,
      number,
      scalar,
      message,
      wireType: scalar?.wireType ?? (isGroup ? WireType.StartGroup : WireType.Length),
      isRepeated,
      isRequired: features.field_presence === 'LEGACY_REQUIRED' && !isRepeated,
      hasPresence: !isRepeated && !isImplicit,
      oneof,
      mustBeUtf8: declaration.type === 'string' && features.utf8_validation === 'VERIFY',
    };
  }

  #find({ name, type }: FieldDeclaration, scope: Scope): Scope {
    const found = scope.findType(type);
    if (found) return found;
    const file = scope.file!;
    const line = file.lineOf?.(type);
    const place = line === undefined ? '' : ` (line ${line})`;
    const cause = `${scope.fullName}.${name} has the unknown type ${type}${place}`;
    const missing = file.imports.filter((each) => !this.#isAtHand(each));
    if (missing.length === 0) throw new SchemaError(cause);
    const listed = missing.slice(0, MAX_LISTED_IMPORTS).join(', ');
    throw new SchemaError(
      `${cause}; these imports are not among the schema's references: ${listed}`,
    );
  }

  #isAtHand(importName: string): boolean {
    return this.#referenceNames.has(importName) || BUNDLED_IMPORT.test(importName);
  }
}

export function link(
  own: FileDeclaration,
  others: readonly FileDeclaration[],
  referenceNames: ReadonlySet<string> = new Set(),
): OwnMessage[] {
  const root = new Scope();
  const ownPackage = root.addFile(own);
  for (const file of others) root.addFile(file);
  const linker = new Linker(referenceNames);
  const messages = linker.ownMessages(ownPackage, own.messages);
  linker.fillTypes();
  return messages;
}
