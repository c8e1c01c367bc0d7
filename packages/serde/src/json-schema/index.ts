/**
 * JSON Schema, from draft-04 to 2020-12. A schema is read into one graph of subschemas, whatever
 * its draft, and each subschema becomes a list of checks. The usual validators cannot serve here:
 * they round numbers, and cannot be stopped inside a record. One is the tests' oracle instead.
 */
import { SchemaError, type JsonType, type Schema, type SchemaText } from '../schema.ts';
import { OverBudget, startBudget } from './budget.ts';
import { readGraph } from './graph.ts';
import { shapeOf, type JsonShape } from './shape.ts';
import { buildChecks, findFault } from './validator.ts';

export type { Constraint } from './constraints.ts';
export type { JsonShape };

const UNITS_PER_SCHEMA = 25_000_000;

function compile(source: SchemaText): JsonType {
  const root = readGraph(source);
  const checks = buildChecks(root);
  let shape: JsonShape | undefined;
  return {
    format: 'JSON Schema',
    findFault: (bytes, start, end) => findFault(checks, bytes.subarray(start, end)),
    shape: () => (shape ??= shapeOf(root)),
  };
}

export function parseJsonSchema(source: SchemaText): Schema {
  startBudget(UNITS_PER_SCHEMA);
  try {
    const type = compile(source);
    return { source, recordType: () => type };
  } catch (error) {
    if (!(error instanceof OverBudget || error instanceof RangeError)) throw error;
    throw new SchemaError('it has too many subschemas, patterns and listed values to read quickly');
  }
}
