/**
 * Avro's logical types, which give an int, a long, a string or bytes another meaning.
 *
 * Debezium's own types, such as `io.debezium.time.Date`, are not among them. They stay the plain
 * numbers that they are in Debezium's JSON, so that one rule judges both formats alike.
 */
import type { ValueType } from '../values.ts';

export interface LogicalType {
  readonly name: string;
  /** What a rule sees. */
  readonly valueType: ValueType;
  /** For a timestamp. */
  readonly nanosPerUnit?: bigint;
  /** For a decimal. A `big-decimal` has neither, because each value holds its own scale. */
  readonly scale?: number;
  readonly precision?: number;
}

type Attributes = Readonly<Record<string, unknown>>;

function timestamps(unit: string, nanosPerUnit: bigint): LogicalType[] {
  const names = [`timestamp-${unit}`, `local-timestamp-${unit}`];
  return names.map((name) => ({ name, valueType: 'timestamp', nanosPerUnit }));
}

const UUID: LogicalType = { name: 'uuid', valueType: 'string' };

/** Every logical type but `decimal`, by the type that it may annotate. */
const BY_BASE_TYPE: Partial<Record<string, readonly LogicalType[]>> = {
  int: [
    { name: 'date', valueType: 'date' },
    { name: 'time-millis', valueType: 'int' },
  ],
  long: [
    ...timestamps('millis', 1_000_000n),
    ...timestamps('micros', 1_000n),
    ...timestamps('nanos', 1n),
    { name: 'time-micros', valueType: 'int' },
  ],
  string: [UUID],
  bytes: [{ name: 'big-decimal', valueType: 'decimal' }],
  'fixed 12': [{ name: 'duration', valueType: 'map' }],
  'fixed 16': [UUID],
};

export const DURATION_FIELDS = ['months', 'days', 'milliseconds'];

/** Whether the value is a whole number that Java holds in an int, and is not negative. */
export function isCount(value: unknown): value is number {
  return typeof value === 'number' && value >= 0 && (value | 0) === value;
}

/** Every number of this many digits fits the bytes, and some numbers of one digit more. */
export function digitsThatFit(bytes: number): number {
  return Math.floor(Math.log10(2) * (8 * bytes - 1));
}

function decimalType({ precision, scale = 0 }: Attributes, size = Infinity) {
  if (!isCount(precision) || !isCount(scale)) return undefined;
  if (precision === 0 || precision > digitsThatFit(size) || scale > precision) return undefined;
  return { name: 'decimal', valueType: 'decimal', scale, precision } as const;
}

/** Returns undefined for one that is unknown or invalid, which Avro tells readers to ignore. */
export function findLogicalType(
  attributes: Attributes,
  kind: string,
  size?: number,
): LogicalType | undefined {
  const { logicalType } = attributes;
  const holdsBytes = kind === 'bytes' || kind === 'fixed';
  if (logicalType === 'decimal' && holdsBytes) return decimalType(attributes, size);
  const baseType = kind === 'fixed' ? `fixed ${size}` : kind;
  return BY_BASE_TYPE[baseType]?.find(({ name }) => name === logicalType);
}
