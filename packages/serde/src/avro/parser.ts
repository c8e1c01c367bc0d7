/**
 * Turns the JSON of an Avro schema into types. avsc is not used for this: it builds code from a
 * schema's names, and refuses defaults and names that registries hold.
 *
 * Records are read under their writer's schema alone, so defaults and aliases play no part.
 */
import { MAX_SYMBOL_LENGTH } from '../binary/datum.ts';
import { SchemaError } from '../schema.ts';
import { findLogicalType, isCount } from './logical-types.ts';
import { nameText, pathText, type Step } from './paths.ts';
import { isSameDefinition } from './same-type.ts';
import { PRIMITIVES } from './types.ts';
import type { AvroType, BranchType, Field, NamedType, PrimitiveType } from './types.ts';

/** Leaves room for a union at each level of the deepest record, and is far from the stack's end. */
const MAX_NESTING = 256;
/** Every name inside a type repeats its namespace, so a long one would multiply the work. */
const MAX_NAME_LENGTH = 1000;
const MAX_FORWARD_REFERENCES = 5000;

type JsonObject = Readonly<Record<string, unknown>>;

const PLAIN_PRIMITIVES = new Map<unknown, PrimitiveType>(
  PRIMITIVES.map((kind) => [kind, { kind }]),
);

function isObject(json: unknown): json is JsonObject {
  return typeof json === 'object' && json !== null && !Array.isArray(json);
}

/** A name with a dot is full already. A leading dot stands for no namespace. */
function fullName(name: string, namespace: string): string {
  return (name.includes('.') ? name : `${namespace}.${name}`).replace(/^\./, '');
}

function namespaceOf(name: string): string {
  return name.slice(0, Math.max(name.lastIndexOf('.'), 0));
}

/** A name that is used before it is defined, as Java's Avro allows since 1.12. */
interface ForwardReference {
  /** Stands in for the type, and takes on its contents in the end. */
  readonly standIn: NamedType;
  readonly name: string;
  readonly place: string;
}

/** The texts that are parsed share their named types. Call `finish` after the last. */
export class AvroParser {
  readonly #named = new Map<string, NamedType>();
  readonly #forward = new Map<string, ForwardReference>();
  readonly #path: Step[] = [];
  #nesting = 0;

  parse(json: unknown, namespace = ''): AvroType {
    if (++this.#nesting > MAX_NESTING) this.#fail(`types nest more than ${MAX_NESTING} deep`);
    const type = this.#parseAny(json, namespace);
    this.#nesting--;
    return type;
  }

  finish(): void {
    for (const { standIn, name, place } of this.#forward.values()) {
      const type = this.#named.get(standIn.name) ?? this.#named.get(name);
      if (!type) throw new SchemaError(`the type ${nameText(standIn.name)} is not defined${place}`);
      Object.assign(standIn, type);
    }
  }

  #parseAny(json: unknown, namespace: string): AvroType {
    if (typeof json === 'string') return this.#lookUp(json, namespace);
    if (Array.isArray(json)) {
      return { kind: 'union', branches: json.map((branch) => this.#branch(branch, namespace)) };
    }
    if (!isObject(json)) this.#fail('a type must be a name, an object or a list');
    switch (json.type) {
      case undefined:
        return this.#fail('"type" is missing');
      case 'record':
      case 'error':
        return this.#record(json, namespace);
      case 'enum':
        return this.#enum(json, namespace);
      case 'fixed':
        return this.#fixed(json, namespace);
      case 'array':
        return { kind: 'array', items: this.#child(json, 'items', null, namespace) };
      case 'map':
        return { kind: 'map', items: this.#child(json, 'values', null, namespace) };
      default:
        return this.#primitive(json) ?? this.parse(json.type, namespace);
    }
  }

  #lookUp(name: string, namespace: string): AvroType {
    const inNamespace = fullName(name, namespace);
    const type =
      PLAIN_PRIMITIVES.get(name) ?? this.#named.get(inNamespace) ?? this.#named.get(name);
    return type ?? this.#forward.get(inNamespace)?.standIn ?? this.#referForward(name, inNamespace);
  }

  #referForward(name: string, inNamespace: string): NamedType {
    this.#checkLength(inNamespace);
    if (this.#forward.size === MAX_FORWARD_REFERENCES) {
      this.#fail(`more than ${MAX_FORWARD_REFERENCES} names are used before they are defined`);
    }
    const standIn: NamedType = { kind: 'enum', name: inNamespace, symbols: [] };
    this.#forward.set(inNamespace, { standIn, name, place: this.#place() });
    return standIn;
  }

  #primitive(json: JsonObject): PrimitiveType | undefined {
    const kind = PLAIN_PRIMITIVES.get(json.type)?.kind;
    if (kind === undefined) return undefined;
    const name = json['connect.name'];
    const connectName = typeof name === 'string' ? name : undefined;
    return { kind, logical: findLogicalType(json, kind), connectName };
  }

  #branch(json: unknown, namespace: string): BranchType {
    const type = this.parse(json, namespace);
    return type.kind === 'union' ? this.#fail('a union holds another union') : type;
  }

  #child(parent: JsonObject, attribute: string, step: Step, namespace: string): AvroType {
    this.#path.push(step);
    if (parent[attribute] === undefined) this.#fail(`"${attribute}" is missing`);
    const type = this.parse(parent[attribute], namespace);
    this.#path.pop();
    return type;
  }

  #record(json: JsonObject, enclosing: string): NamedType {
    const name = this.#nameOf(json, enclosing);
    const described = `the record ${nameText(name)}`;
    const listed: unknown = json.fields;
    if (!Array.isArray(listed)) this.#fail(`${described} needs a list of "fields"`);
    const namespace = namespaceOf(name);
    const fields: Field[] = [];
    const names = new Set<string>();
    return this.#define({ kind: 'record', name, fields }, () => {
      for (const field of listed) {
        if (!isObject(field) || typeof field.name !== 'string') {
          this.#fail(`field ${fields.length + 1} of ${described} needs a "name"`);
        }
        if (names.has(field.name)) {
          this.#fail(`${described} has two fields named ${nameText(field.name)}`);
        }
        names.add(field.name);
        fields.push({ name: field.name, type: this.#child(field, 'type', field.name, namespace) });
      }
    });
  }

  #enum(json: JsonObject, enclosing: string): NamedType {
    const name = this.#nameOf(json, enclosing);
    const { symbols } = json;
    if (!Array.isArray(symbols) || !symbols.every((symbol) => typeof symbol === 'string')) {
      this.#fail(`the enum ${nameText(name)} needs a list of strings as "symbols"`);
    }
    if (symbols.some((symbol) => symbol.length > MAX_SYMBOL_LENGTH)) {
      const limit = `${MAX_SYMBOL_LENGTH} characters`;
      this.#fail(`the enum ${nameText(name)} has a symbol of more than ${limit}`);
    }
    return this.#define({ kind: 'enum', name, symbols });
  }

  #fixed(json: JsonObject, enclosing: string): NamedType {
    const name = this.#nameOf(json, enclosing);
    const { size } = json;
    if (!isCount(size)) this.#fail(`the fixed ${nameText(name)} needs a whole number as "size"`);
    const logical = findLogicalType(json, 'fixed', size);
    return this.#define({ kind: 'fixed', name, size, logical });
  }

  #nameOf({ type, name, namespace }: JsonObject, enclosing: string): string {
    if (typeof name !== 'string' || name === '') this.#fail(`the ${type as string} needs a "name"`);
    const full = fullName(name, typeof namespace === 'string' ? namespace : enclosing);
    this.#checkLength(full);
    return full;
  }

  #checkLength(name: string): void {
    if (name.length <= MAX_NAME_LENGTH) return;
    this.#fail(`the name ${nameText(name)} has more than ${MAX_NAME_LENGTH} characters`);
  }

  /**
   * A record's fields may refer to the record, so they are added once it has its name. Two schemas
   * that one refers to may each define the same type, so a name may be defined again in the same way.
   */
  #define(type: NamedType, addFields?: () => void): NamedType {
    const earlier = this.#named.get(type.name);
    this.#named.set(type.name, type);
    addFields?.();
    const isDefinedInside = this.#named.get(type.name) !== type;
    if (!isDefinedInside && (earlier === undefined || isSameDefinition(earlier, type))) return type;
    return this.#fail(`the type ${nameText(type.name)} has two different definitions`);
  }

  #place(): string {
    return this.#path.length === 0 ? '' : `, at ${pathText(this.#path)}`;
  }

  #fail(cause: string): never {
    throw new SchemaError(cause + this.#place());
  }
}
