/** What one `.proto` file declares, whether it came as text or as a descriptor. */

/** The features of editions that change how bytes are read, by Protobuf's own names. */
export interface Features {
  readonly field_presence?: string;
  readonly enum_type?: string;
  readonly utf8_validation?: string;
  readonly message_encoding?: string;
}

export interface FileDeclaration {
  /** Empty if the file has no package. */
  readonly package: string;
  readonly imports: readonly string[];
  readonly messages: readonly MessageDeclaration[];
  readonly enums: readonly EnumDeclaration[];
  /** Finds where a text first has a word. A descriptor has no lines. */
  readonly lineOf?: (word: string) => number | undefined;
}

export interface MessageDeclaration {
  readonly name: string;
  readonly fields: readonly FieldDeclaration[];
  readonly messages: readonly MessageDeclaration[];
  readonly enums: readonly EnumDeclaration[];
  readonly isMapEntry: boolean;
  /** Whether this is the entry type that a text implies with `map<…>`, and does not spell out. */
  readonly isImplied: boolean;
}

export interface FieldDeclaration {
  readonly name: string;
  readonly number: number;
  /** A scalar type, or the name of a message or an enum as the file spells it. */
  readonly type: string;
  readonly isRepeated: boolean;
  /** An `optional` field of proto3 is the one member of a oneof. */
  readonly oneof: string | undefined;
  /** Includes what the field inherits, and what `required` and `group` stand for. */
  readonly features: Features;
}

export interface EnumDeclaration {
  readonly name: string;
  readonly values: readonly (readonly [name: string, number: number])[];
  readonly features: Features;
}

export const REQUIRED: Features = { field_presence: 'LEGACY_REQUIRED' };

/** The features that a file starts with. Every edition so far has the same ones. */
export function featuresOfSyntax(syntax: string): Features {
  return {
    field_presence: syntax === 'proto3' ? 'IMPLICIT' : 'EXPLICIT',
    enum_type: syntax === 'proto2' ? 'CLOSED' : 'OPEN',
    utf8_validation: syntax === 'proto2' ? 'NONE' : 'VERIFY',
    message_encoding: 'LENGTH_PREFIXED',
  };
}
