/** The schemas that a team would write for billing rows, in each format. */
import type { SchemaSource } from './registry.ts';

export type TableRow = Record<string, unknown>;

interface Column {
  name: string;
  kind: 'integer' | 'number' | 'timestamp' | 'enum' | 'string' | 'map';
  isNullable: boolean;
  /** The values that occur, other than null. */
  values: unknown[];
}

export type TableSchemas = Record<
  'Avro' | 'Avro with decimals' | 'Protobuf' | 'JSON Schema',
  SchemaSource
>;

/** Columns of FOCUS whose few values are all fit to be symbols. */
const ENUMS = ['ChargeCategory', 'ProviderName'];
const TIMESTAMP = /^\d{4}-\d\d-\d\dT[\d:]+Z$/;

function kindOf(values: unknown[]): Column['kind'] {
  const [first] = values;
  if (typeof first === 'object') return 'map';
  if (typeof first === 'number') return values.every(Number.isInteger) ? 'integer' : 'number';
  return typeof first === 'string' && TIMESTAMP.test(first) ? 'timestamp' : 'string';
}

function columnOf(name: string, rows: TableRow[]): Column {
  const distinct = new Set(rows.map((row) => row[name]));
  const isNullable = distinct.delete(null);
  const values = [...distinct];
  return { name, kind: ENUMS.includes(name) ? 'enum' : kindOf(values), isNullable, values };
}

function avro(columns: Column[], number: string | object): SchemaSource {
  const fields = columns.map(({ name, kind, isNullable, values }) => {
    const type = {
      integer: 'long',
      number,
      timestamp: { type: 'long', logicalType: 'timestamp-millis' },
      enum: { type: 'enum', name, symbols: values },
      string: 'string',
      map: { type: 'map', values: 'string' },
    }[kind];
    return isNullable ? { name, type: ['null', type], default: null } : { name, type };
  });
  return { type: 'AVRO', schema: { type: 'record', name: 'billing.Cost', fields } };
}

function protobufField({ name, kind, isNullable }: Column, index: number): string {
  const type = {
    integer: 'int64',
    number: 'double',
    timestamp: 'google.protobuf.Timestamp',
    enum: `${name}Kind`,
    string: 'string',
    map: 'map<string, string>',
  }[kind];
  const label = isNullable && kind !== 'map' ? 'optional ' : '';
  return `  ${label}${type} ${name} = ${index + 1};`;
}

/** The first value gets the number 0, so the records that have it leave it off the wire. */
function protobufEnum({ name, values }: Column): string {
  const symbols = values.map((symbol, number) => `${String(symbol)} = ${number};`);
  return `enum ${name}Kind { ${symbols.join(' ')} }`;
}

function protobuf(columns: Column[]): SchemaSource {
  const lines = [
    'syntax = "proto3";',
    'package billing;',
    'import "google/protobuf/timestamp.proto";',
    'message Cost {',
    ...columns.map(protobufField),
    '}',
    ...columns.filter(({ kind }) => kind === 'enum').map(protobufEnum),
  ];
  return { type: 'PROTOBUF', schema: lines.join('\n') };
}

function jsonSchema(columns: Column[]): SchemaSource {
  const properties = columns.map(({ name, kind, isNullable, values }): [string, object] => {
    const property = {
      integer: { type: 'integer' },
      number: { type: 'number' },
      timestamp: { type: 'string', format: 'date-time' },
      enum: { type: 'string', enum: values },
      string: { type: 'string' },
      map: { type: 'object', additionalProperties: { type: 'string' } },
    }[kind];
    return [name, isNullable ? { ...property, type: [property.type, 'null'] } : property];
  });
  const schema = {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Cost',
    type: 'object',
    properties: Object.fromEntries(properties),
    required: columns.filter(({ isNullable }) => !isNullable).map(({ name }) => name),
    additionalProperties: false,
  };
  return { type: 'JSON', schema };
}

/** Every row must have every column. */
export function tableSchemas(rows: TableRow[]): TableSchemas {
  const columns = Object.keys(rows[0] ?? {}).map((name) => columnOf(name, rows));
  const decimal = { type: 'bytes', logicalType: 'decimal', precision: 38, scale: 18 };
  return {
    Avro: avro(columns, 'double'),
    'Avro with decimals': avro(columns, decimal),
    Protobuf: protobuf(columns),
    'JSON Schema': jsonSchema(columns),
  };
}
