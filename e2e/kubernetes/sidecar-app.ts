import { build } from 'esbuild';

/**
 * Usage: app.mjs TOPIC VALUE [stay]. The producer never retries, so it fails if the sidecar is not
 * ready first.
 */
const SOURCE = `
  import kafkajs from 'kafkajs';
  const [topic, value, stay] = process.argv.slice(2);
  const kafka = new kafkajs.Kafka({ brokers: ['localhost:9092'], connectionTimeout: 30000, retry: { retries: 0 } });
  const producer = kafka.producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner });
  await producer.connect();
  await producer.send({ topic, messages: [{ value }] });
  await producer.disconnect();
  if (!stay) process.exit(0);
  process.on('SIGTERM', () => process.exit(0));
  setInterval(() => {}, 60000);
`;

/** An application for the sidecar to serve, as one file that fits a ConfigMap. */
export async function bundledProducer(): Promise<string> {
  const { outputFiles } = await build({
    stdin: { contents: SOURCE, resolveDir: import.meta.dirname },
    bundle: true,
    minify: true,
    write: false,
    format: 'esm',
    platform: 'node',
    banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
  });
  return outputFiles[0]!.text;
}
