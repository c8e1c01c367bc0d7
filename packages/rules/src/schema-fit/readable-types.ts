/** Which of a schema's types a rule can read as the type that it declares. */
import { epochUnits, hasFormat } from '@kafka-gatekeeper/serde';
import type { Shape, Spelling, ValueType } from '@kafka-gatekeeper/serde';

/** As in JSON, 5 and 5.0 are one number, so any of these can hold a value of the others. */
const NUMBERS: readonly ValueType[] = ['int', 'double', 'decimal'];

function readsNumbers(declared: Spelling): boolean {
  const isEpochTime = epochUnits(declared).length > 0 || hasFormat(declared, 'epochDays');
  return NUMBERS.includes(declared.type) || isEpochTime;
}

function readsStrings(declared: Spelling, { originalType }: Shape): boolean {
  if (hasFormat(declared, 'base64')) return true;
  // A rule sees bytes as base64, which spells no number, time or JSON.
  if (originalType === 'bytes' || originalType === 'fixed') return false;
  if (declared.fromString) return true;
  const isTime = declared.type === 'timestamp' || declared.type === 'date';
  return isTime && (hasFormat(declared, 'rfc3339') || hasFormat(declared, 'sql'));
}

/** The types that a rule meets. JSON has no times, so what its schema calls one is a string. */
export function typesIn({ types }: Shape, isJson: boolean): readonly ValueType[] {
  if (!isJson) return types;
  return [...new Set(types.map((type) => (/^(timestamp|date)$/.test(type) ? 'string' : type)))];
}

/** Whether any value that the schema allows can be read as declared. */
export function canRead(declared: Spelling, shape: Shape, isJson: boolean): boolean {
  const reads = (type: ValueType): boolean => {
    if (type === declared.type) return true;
    if (type === 'string') return readsStrings(declared, shape);
    return NUMBERS.includes(type) && readsNumbers(declared);
  };
  return shape.types.length === 0 || typesIn(shape, isJson).some(reads);
}

export function canNameOwner(shape: Shape, isJson: boolean): boolean {
  return canRead({ type: 'string' }, shape, isJson) || canRead({ type: 'int' }, shape, isJson);
}
