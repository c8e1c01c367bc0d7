/**
 * JSON Schema, from draft-04 to 2020-12. A schema is read into one graph of subschemas, whatever
 * its draft. Ajv walks a record along that graph, and calls our own code for numbers, patterns and
 * `$ref`s, which have to be exact and to stay within a budget.
 */
import { SchemaError, type JsonType, type Schema, type SchemaText } from '../schema.ts';
import { readGraph, type Graph } from './graph.ts';
import { shapeOf, type JsonShape } from './shape.ts';
import { Validator } from './validator.ts';

export type { Constraint } from './constraints.ts';
export type { JsonShape };

function compile(source: SchemaText): { graph: Graph; validator: Validator } {
  try {
    const graph = readGraph(source);
    return { graph, validator: new Validator(graph) };
  } catch (error) {
    if (error instanceof RangeError) throw new SchemaError('it is too complex to compile');
    throw error;
  }
}

export function parseJsonSchema(source: SchemaText): Schema {
  const { graph, validator } = compile(source);
  let shape: JsonShape | undefined;
  const type: JsonType = {
    format: 'JSON Schema',
    findFault: (bytes, start, end) => validator.findFault(bytes, start, end),
    shape: () => (shape ??= shapeOf(graph.root)),
  };
  return { source, recordType: () => type };
}
