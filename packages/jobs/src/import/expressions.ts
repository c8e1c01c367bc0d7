/** Writes a schema's constraints in CEL. Each passes at least the values that the schema accepts. */
import type { FieldType } from '@kafka-gatekeeper/crds';
import type { Constraint } from '@kafka-gatekeeper/serde';
import { isPlainNumber } from './field-type.ts';

export interface Target {
  readonly type: FieldType;
  /** How the rule declares the items of a list, if it does. */
  readonly items?: { readonly type: FieldType; readonly mayBeNull: boolean };
}

/** A constraint that applies to the field, but that its rule cannot express. */
export class Inexpressible {
  readonly what: string;

  constructor(what: string) {
    this.what = what;
  }
}

const OPERATORS = { minimum: '>=', exclusiveMinimum: '>', maximum: '<=', exclusiveMaximum: '<' };
const NUMBER_TYPES: FieldType[] = ['int', 'double', 'decimal'];
/** Values of other types can differ in JSON and be equal in a rule, as `{}` and `{"a": null}` are. */
const COMPARED_AS_IN_JSON: FieldType[] = ['string', 'int', 'bool'];
/** Larger than any record, and small enough to be written as an int. */
const MAX_COUNT = 2 ** 31;

function numberLiteral(text: string, type: FieldType): string {
  const isPlain = isPlainNumber(text) && !(type === 'int' && text.includes('.'));
  return isPlain ? text : `decimal("${text}")`;
}

function hasType(json: string, type: FieldType): boolean {
  const kind = typeof JSON.parse(json);
  if (kind === 'number') return NUMBER_TYPES.includes(type);
  return type === (kind === 'boolean' ? 'bool' : kind);
}

function oneOf(listed: readonly string[], type: FieldType): string | Inexpressible {
  if (type === 'list' || type === 'map') return new Inexpressible('an enum of arrays or objects');
  const values = listed.filter((json) => hasType(json, type));
  if (values.length === 0) return new Inexpressible('an enum that no value fits');
  if (!values.every((json) => String(JSON.parse(json)).isWellFormed())) {
    return new Inexpressible('an enum that is not valid Unicode');
  }
  // A string or a boolean in JSON is also one in CEL.
  const isNumber = NUMBER_TYPES.includes(type);
  const literals = isNumber ? values.map((json) => numberLiteral(json, type)) : values;
  if (literals.length === 1) return `it == ${literals[0]}`;
  // The items of a list in CEL must all have one type.
  const fitsList = !isNumber || (type === 'int' && literals.every(isPlainNumber));
  return fitsList ? `it in [${literals.join(', ')}]` : `(it == ${literals.join(' || it == ')})`;
}

function size(keyword: string, count: string): string | undefined {
  if (keyword.startsWith('min'))
    return count === '0' ? undefined : `size(it) >= ${Math.min(Number(count), MAX_COUNT)}`;
  return Number(count) < MAX_COUNT ? `size(it) <= ${count}` : undefined;
}

/** Returns undefined if the constraint says nothing of this type, or needs no expression. */
export function toExpression(
  constraint: Constraint,
  { type, items }: Target,
): string | Inexpressible | undefined {
  const { keyword } = constraint;
  switch (keyword) {
    case 'enum':
      return oneOf(constraint.values, type);
    case 'minimum':
    case 'exclusiveMinimum':
    case 'maximum':
    case 'exclusiveMaximum':
      if (!NUMBER_TYPES.includes(type)) return undefined;
      return `it ${OPERATORS[keyword]} ${numberLiteral(constraint.number, type)}`;
    case 'multipleOf':
      if (!NUMBER_TYPES.includes(type)) return undefined;
      return `it % ${numberLiteral(constraint.number, type)} == 0`;
    case 'minLength':
    case 'maxLength':
      return type === 'string' ? size(keyword, constraint.number) : undefined;
    case 'pattern':
      if (type !== 'string') return undefined;
      if (constraint.re2 === undefined)
        return new Inexpressible('a pattern that RE2 lacks, or a very large one');
      return `it.matches(${JSON.stringify(constraint.re2)})`;
    case 'minItems':
      if (type !== 'list') return undefined;
      if (items?.mayBeNull) return new Inexpressible('minItems, as a rule does not count nulls');
      return size(keyword, constraint.number);
    case 'maxItems':
      return type === 'list' ? size(keyword, constraint.number) : undefined;
    case 'uniqueItems':
      if (type !== 'list') return undefined;
      return items && COMPARED_AS_IN_JSON.includes(items.type)
        ? 'it.unique()'
        : new Inexpressible(keyword);
    case 'minProperties':
      return type === 'map'
        ? new Inexpressible('minProperties, as a rule does not count nulls')
        : undefined;
    case 'maxProperties':
      return type === 'map' ? size(keyword, constraint.number) : undefined;
    case 'other':
      return new Inexpressible(constraint.name);
    default:
      return undefined;
  }
}
