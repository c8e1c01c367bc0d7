/** Writes charges as a registry's Avro serializer does. */
import avsc, { type Schema } from 'avsc';
import { type Registry, withSchemaId } from '../src/index.ts';
import type { SentCharge } from './charges.ts';

const TIMESTAMP = { type: 'long', logicalType: 'timestamp-millis' };

const CHARGE = {
  type: 'record',
  name: 'billing.Charge',
  fields: [
    { name: 'Id', type: 'long' },
    { name: 'Service', type: 'string' },
    { name: 'Cost', type: 'double' },
    { name: 'Currency', type: { type: 'enum', name: 'Currency', symbols: ['USD', 'EUR'] } },
    { name: 'Start', type: TIMESTAMP },
    { name: 'End', type: TIMESTAMP },
    { name: 'Tags', type: { type: 'map', values: 'string' } },
  ],
};

export async function avroSerializer(
  registry: Registry,
  topic: string,
): Promise<(charge: SentCharge) => Buffer> {
  const { id } = await registry.register(`${topic}-value`, { type: 'AVRO', schema: CHARGE });
  const type = avsc.Type.forSchema(CHARGE as Schema);
  return (charge) => {
    const Start = Date.parse(String(charge.Start));
    const End = Date.parse(String(charge.End));
    return withSchemaId(id, type.toBuffer({ ...charge, Start, End }));
  };
}
