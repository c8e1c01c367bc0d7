import { join } from 'node:path';
import { buildBatch } from '@kafka-gatekeeper/wire';
import { Child, installed, maven, reservePorts, tool } from '../../src/index.ts';
import { Connection } from '../load/connection.ts';
import { INVALID_RECORD, produceError, produceRequest } from '../load/produce.ts';
import type { Contender } from './contender.ts';

export const KROXYLICIOUS_VERSION = '0.12.0';

export function kroxyliciousJars(): Promise<string> {
  const pom = join(import.meta.dirname, 'pom.xml');
  const version = `-Dkroxylicious.version=${KROXYLICIOUS_VERSION}`;
  return installed(`kroxylicious-${KROXYLICIOUS_VERSION}`, [pom], (directory) =>
    maven(directory, ['-f', pom, version, 'dependency:copy-dependencies']),
  );
}

/**
 * Starts Kroxylicious with a check of JSON syntax only. Checking fields needs a schema registry.
 */
export async function startKroxylicious(broker: string, topic: string): Promise<Contender> {
  const port = await reservePorts(2);
  const addressing = {
    bootstrapAddress: `127.0.0.1:${port}`,
    nodeIdRanges: [{ name: 'all', start: 1, end: 1 }],
  };
  const rule = {
    topicNames: [topic],
    valueRule: { syntacticallyCorrectJson: { validateObjectKeysUnique: false } },
  };
  const config = {
    virtualClusters: [
      {
        name: 'bench',
        targetCluster: { bootstrapServers: broker },
        gateways: [{ name: 'plain', portIdentifiesNode: addressing }],
      },
    ],
    filterDefinitions: [{ name: 'json', type: 'RecordValidation', config: { rules: [rule] } }],
    defaultFilters: ['json'],
  };
  const classPath = join(await kroxyliciousJars(), '*');
  const launcher = join(import.meta.dirname, 'Kroxylicious.java');
  const child = new Child(await tool('java'), [
    '-Xms1g',
    '-Xmx1g',
    '-cp',
    classPath,
    launcher,
    JSON.stringify(config),
  ]);
  await child.waitForLine(/^ready$/);

  const contender = { child, port, warmUpSeconds: 20 };
  using connection = await Connection.open(contender);
  const response = await connection.request(
    produceRequest(topic, 0, buildBatch([{ value: Buffer.from('{') }])),
  );
  if (produceError(response) !== INVALID_RECORD)
    throw new Error('Kroxylicious let bad JSON through');
  return contender;
}
