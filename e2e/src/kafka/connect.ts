import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Child } from '../child.ts';
import { installed } from '../install.ts';
import { scratchDirectory } from '../paths.ts';
import { reservePorts } from '../ports.ts';
import { formatProperties, type Properties } from './broker-config.ts';
import { maven, OLD_KAFKA_VERSION, startJava } from './release.ts';

// The file connectors must match their worker, and do not resolve for the newer release.
const version = OLD_KAFKA_VERSION;

function fileConnectors(): Promise<string> {
  return installed(`connect-file-${version}`, [], (directory) =>
    maven(directory, ['dependency:copy', `-Dartifact=org.apache.kafka:connect-file:${version}`]),
  );
}

/** A standalone Kafka Connect worker that runs FileStreamSource and FileStreamSink connectors. */
export async function startConnect(bootstrap: string, connectors: Properties[]): Promise<Child> {
  const directory = scratchDirectory('connect');
  const worker = {
    'bootstrap.servers': bootstrap,
    listeners: `http://127.0.0.1:${await reservePorts()}`,
    'key.converter': 'org.apache.kafka.connect.storage.StringConverter',
    'value.converter': 'org.apache.kafka.connect.storage.StringConverter',
    'offset.storage.file.filename': join(directory, 'offsets'),
    'offset.flush.interval.ms': 200,
    'plugin.path': await fileConnectors(),
    'plugin.discovery': 'service_load',
  };
  const args = [worker, ...connectors].map((config, index) => {
    const file = join(directory, `${index}.properties`);
    writeFileSync(file, formatProperties(config));
    return file;
  });
  return startJava({ main: 'org.apache.kafka.connect.cli.ConnectStandalone', version, args });
}
