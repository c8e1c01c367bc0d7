/** The billing rows in each format, under one rule. */
import { serialize, startRegistry, type TableRow, tableSchemas } from '../src/index.ts';
import type { SchemaSource } from '../src/index.ts';
import { startGateway } from './contenders/gateway.ts';
import { BILLING, type Dataset } from './load/datasets.ts';
import { produceLoad } from './load/produce.ts';
import { type Case, compare } from './measure.ts';
import { ruleFor, type ScenarioSetup } from './scenario-setup.ts';

const TEXTS = BILLING.rows.map(({ value }) => value.toString());

/** The rows as Confluent's serializer writes them. Each must keep its violations. */
async function serialized(registry: string, topic: string, value: SchemaSource): Promise<Dataset> {
  const records = await serialize({ registry, topic, value }, TEXTS);
  const rows = BILLING.rows.map((row, index) => ({ ...row, value: records[index]!.value! }));
  return { ...BILLING, rows };
}

function meanBytes({ rows }: Dataset): number {
  return Math.round(rows.reduce((sum, { value }) => sum + value.length, 0) / rows.length);
}

export async function formats(setup: ScenarioSetup): Promise<void> {
  await using registry = await startRegistry();

  /** A proxy for each format, so that V8 optimises each for one, as on a topic of its own. */
  async function caseOf(format: string, schema?: SchemaSource): Promise<Case> {
    const topic = await setup.topic();
    const dataset = schema ? await serialized(registry.url, topic, schema) : BILLING;
    const options = { registry: registry.url };
    return {
      label: `${format}, ${meanBytes(dataset)} bytes`,
      contender: await setup.start(startGateway, [ruleFor(topic)], options),
      load: produceLoad(topic, dataset),
    };
  }

  const rows = TEXTS.map((text) => JSON.parse(text) as TableRow);
  const cases = [await caseOf('JSON')];
  for (const [format, schema] of Object.entries(tableSchemas(rows))) {
    cases.push(await caseOf(format, schema));
  }
  // The formats differ in size, so only their records compare.
  await compare(`Validating ${BILLING.name} by format, 16 kB batches`, cases, 'records');
}
