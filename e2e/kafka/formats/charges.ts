/** One small record in each format, and its rule, for the tests of the commands, the monitors and the console. */
import {
  gatekeeperRule,
  serialize,
  sharedRegistry,
  type BinaryRecord,
  type SchemaSource,
} from '../../src/index.ts';

export type Charge = [id: string, team: string, cost: string];

/** Each `version` gives the schema a new id. */
function chargeSchema(topic: string, version: number): SchemaSource {
  const cost = { type: 'bytes', logicalType: 'decimal', precision: 12, scale: 2 };
  const fields = [
    { name: 'id', type: 'string' },
    { name: 'team', type: 'string' },
    { name: 'cost', type: cost },
    { name: `${topic.replace(/\W/g, '_')}_${version}`, type: ['null', 'string'], default: null },
  ];
  return { type: 'AVRO', schema: { type: 'record', name: 'Charge', fields } };
}

/** Written by Confluent's serializer, under the subject `<topic>-value`. */
export async function avroCharges(
  topic: string,
  charges: Charge[],
  version = 1,
): Promise<BinaryRecord[]> {
  const { url } = await sharedRegistry();
  const rows = charges.map(([id, team, cost]) => ({ id, team, cost }));
  return serialize({ registry: url, topic, value: chargeSchema(topic, version) }, rows);
}

const OTHER_SCHEMAS = {
  PROTOBUF:
    'syntax = "proto3"; message Charge { string id = 1; string team = 2; double cost = 3; }',
  JSON: {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Charge',
    type: 'object',
    properties: { id: { type: 'string', maxLength: 8 }, team: {}, cost: { type: 'number' } },
  },
};

/** Written by Confluent's serializer, under the subject `<topic>-value`. */
export async function chargesIn(
  type: keyof typeof OTHER_SCHEMAS,
  topic: string,
  charges: Charge[],
): Promise<BinaryRecord[]> {
  const { url } = await sharedRegistry();
  const rows = charges.map(([id, team, cost]) => ({ id, team, cost: Number(cost) }));
  return serialize({ registry: url, topic, value: { type, schema: OTHER_SCHEMAS[type] } }, rows);
}

/** The same record, with its schema's id moved from the prefix to the header. */
export function withIdInHeader({ value }: BinaryRecord): BinaryRecord {
  const headers = [{ key: '__value_schema_id', value: value!.subarray(0, 5) }];
  return { value: value!.subarray(5), headers };
}

export function decimalRule(topics: string[], spec: object = {}, lowest = 0): object {
  return gatekeeperRule('charges', {
    topics,
    owner: { key: 'team', default: 'billing' },
    fields: [
      { name: 'id', type: 'string' },
      { name: 'cost', type: 'decimal', rule: `cost >= ${lowest}` },
    ],
    ...spec,
  });
}
