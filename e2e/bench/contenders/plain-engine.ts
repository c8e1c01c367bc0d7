/** A simple rule engine to compare with: JSON.parse, then the CEL library on the result. */
import type { FieldType, GatekeeperRuleSpec } from '@kafka-gatekeeper/crds';
import { Environment } from '@marcbachmann/cel-js';

type Fields = Record<string, unknown>;

/** Each function converts a value for CEL, or returns undefined if it has the wrong type. */
const CONVERSIONS: Partial<Record<FieldType, (value: unknown) => unknown>> = {
  string: (value) => (typeof value === 'string' ? value : undefined),
  double: (value) => (typeof value === 'number' ? value : undefined),
  bool: (value) => (typeof value === 'boolean' ? value : undefined),
  int: (value) => (Number.isInteger(value) ? BigInt(value as number) : undefined),
  list: (value) => (Array.isArray(value) ? value : undefined),
  map: (value) => (typeof value === 'object' && !Array.isArray(value) ? value : undefined),
  timestamp(value) {
    const date = new Date(typeof value === 'string' ? value : Number.NaN);
    return Number.isNaN(date.getTime()) ? undefined : date;
  },
};

/** Supports only the features that the benchmark's rules use. */
export function plainEngine(
  spec: GatekeeperRuleSpec,
): (json: string) => { owner: string; violations: number } {
  const cel = new Environment().registerVariable('self', 'map');
  cel.registerFunction('abs(double): double', Math.abs);
  for (const { name, type } of spec.fields) {
    cel.registerVariable(name, type === 'timestamp' ? 'google.protobuf.Timestamp' : type);
  }
  const conditions = [...spec.fields, ...spec.checks].flatMap(({ rule }) => {
    if (rule === undefined) return [];
    // Testing for absent fields first spares the library's costly exceptions.
    const variables = spec.fields.filter(({ name }) =>
      new RegExp(`(?<![.\\w])${name}\\b`).test(rule),
    );
    return [
      { holds: cel.parse(rule.replaceAll('math.', '')), needs: variables.map(({ name }) => name) },
    ];
  });
  const ownerPath = spec.owner!.key!.split('.');

  return (json) => {
    const record = JSON.parse(json) as Fields;
    const self: Fields = {};
    let violations = 0;
    for (const { name, type, optional } of spec.fields) {
      const absent = record[name] === undefined || record[name] === null;
      self[name] = absent ? undefined : CONVERSIONS[type]!(record[name]);
      if (self[name] === undefined && !(absent && optional)) violations++;
    }
    self.self = self;
    for (const { holds, needs } of conditions) {
      if (needs.every((name) => self[name] !== undefined) && holds(self) !== true) violations++;
    }
    const owner = ownerPath.reduce<unknown>((from, key) => (from as Fields | null)?.[key], record);
    return { owner: typeof owner === 'string' ? owner : 'unknown', violations };
  };
}
