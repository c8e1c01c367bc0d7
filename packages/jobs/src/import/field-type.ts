/** Picks the type of a rule's field for one value of a schema. */
import type { FieldType } from '@kafka-gatekeeper/crds';
import { fitsInt64, type Constraint, type Shape } from '@kafka-gatekeeper/serde';

export interface TypeChoice {
  readonly type: FieldType;
  readonly formats?: ['uuid' | 'email' | 'ipv4' | 'ipv6'];
  readonly fromString?: false;
}

const UNSIGNED_LONGS: unknown[] = ['uint64', 'fixed64'];
/** JSON Schema's `uri` is not here, since it allows a URN, and a rule's `url` does not. */
const FORMATS = new Map<string, TypeChoice>([
  ['date-time', { type: 'timestamp' }],
  ['date', { type: 'date' }],
  ...(['uuid', 'email', 'ipv4', 'ipv6'] as const).map((format): [string, TypeChoice] => [
    format,
    { type: 'string', formats: [format] },
  ]),
]);
const EXACT: TypeChoice = { type: 'decimal', fromString: false };

/** Whether a number means the same as a double, and as a literal of CEL. */
export function isPlainNumber(text: string): boolean {
  return /^-?[\d.]{1,15}$/.test(text);
}

function numbersIn(constraint: Constraint): readonly string[] {
  if (constraint.keyword === 'enum') return constraint.values;
  return 'number' in constraint ? [constraint.number] : [];
}

function isPastInt64(text: string): boolean {
  return /^-?\d+$/.test(text) ? !fitsInt64(BigInt(text)) : Math.abs(Number(text)) >= 2 ** 63;
}

/** A double may round onto a bound that excludes it, or away from a multiple. */
function needsExactNumber(constraint: Constraint): boolean {
  const { keyword } = constraint;
  const isSharp = keyword === 'multipleOf' || keyword.startsWith('exclusive');
  return isSharp || !numbersIn(constraint).every(isPlainNumber);
}

/** Returns undefined if a rule cannot ask for the format. */
export function formatChoice(
  format: string,
  constraints: readonly Constraint[],
): TypeChoice | undefined {
  const choice = FORMATS.get(format);
  // A time has no text in an expression, so it could not be matched or measured.
  const readsText = constraints.some(({ keyword }) => keyword !== 'format');
  return choice?.type !== 'string' && readsText ? undefined : choice;
}

/** Returns undefined if the value may have several types. */
export function chooseType(
  { types, originalType }: Shape,
  constraints: readonly Constraint[],
): TypeChoice | undefined {
  const [type] = types;
  if (type === undefined || types.length > 1) return undefined;
  if (UNSIGNED_LONGS.includes(originalType)) return { type: 'decimal' };
  if (type === 'int' && constraints.flatMap(numbersIn).some(isPastInt64)) return EXACT;
  if (type === 'double' && constraints.some(needsExactNumber)) return EXACT;
  const format = constraints.find((constraint) => constraint.keyword === 'format')?.format;
  const byFormat = type === 'string' && format ? formatChoice(format, constraints) : undefined;
  return byFormat ?? { type };
}
