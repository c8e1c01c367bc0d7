/** Reads the JSON that a person gives for a record of an Avro or Protobuf topic. */
import type { Shape } from '@kafka-gatekeeper/serde';
import { pathKey } from '../cel/path.ts';
import type { CompiledRule } from '../engine/compile-rule.ts';
import { namedFields } from '../schema-fit/named-fields.ts';
import { valueSchemaOn, type LatestSchemas } from '../schema-fit/rule-schemas.ts';
import { isObject, namesByKey, parseExactly, toReadable, type Conversion } from './to-readable.ts';

export interface PastedJson {
  /** What messages call the schema. */
  readonly schemaName: string;
  /** Gives the record's readable JSON, or text that is not JSON as it is. Throws `UnclearJson`. */
  readable(text: string): string;
}

/** JSON does not name its Protobuf message, so the first one that has all its keys is taken. */
function shapeFor(json: unknown, shapes: readonly Shape[]): Shape {
  const keys = new Set(isObject(json) ? Object.keys(json) : []);
  return shapes.find((shape) => keys.isSubsetOf(namesByKey(shape))) ?? shapes[0]!;
}

/** Returns undefined if the topic is not known to hold Avro or Protobuf. */
export async function pastedJsonFor(
  rules: readonly CompiledRule[],
  topic: string,
  registry: LatestSchemas | undefined,
): Promise<PastedJson | undefined> {
  const schema = await valueSchemaOn(topic, rules, registry);
  const types = schema?.types.filter((type) => type.format !== 'JSON Schema') ?? [];
  if (types.length === 0) return undefined;
  const { format } = types[0]!;
  const shapes = types.map((type) => type.shape());
  const fields = rules.flatMap((rule) => [...namedFields(rule)]);
  const uses = Map.groupBy(fields, ({ path }) => pathKey(path));
  const conversion: Conversion = { format, usesOf: (path) => uses.get(pathKey(path)) ?? [] };
  return {
    schemaName: `${schema!.name} (${format})`,
    readable(text) {
      try {
        const json = parseExactly(text);
        return JSON.stringify(toReadable(json, shapeFor(json, shapes), [], conversion));
      } catch (error) {
        // The rule's own reader says what is wrong with bad JSON, or with endless nesting.
        if (error instanceof SyntaxError || error instanceof RangeError) return text;
        throw error;
      }
    },
  };
}
