import { build } from 'esbuild';
import { RESTRICTED, setting } from './kubectl.ts';

/**
 * Usage: app.mjs TOPIC VALUE [stay]. A value that starts with `hex:` is binary. The producer never
 * retries, so it fails if the sidecar is not ready first.
 */
const SOURCE = `
  import kafkajs from 'kafkajs';
  const [topic, text, stay] = process.argv.slice(2);
  const value = text.startsWith('hex:') ? Buffer.from(text.slice(4), 'hex') : text;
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

export const LABEL = { 'kafka-gatekeeper.io/sidecar': 'default' };

interface Template {
  metadata: object;
  spec: object;
}

/** A pod whose first instruction produces one record to localhost, with no second attempt. */
export function template(args: string[], container: object = {}, labels: object = LABEL): Template {
  return {
    metadata: { labels },
    spec: {
      restartPolicy: 'Never',
      terminationGracePeriodSeconds: 10,
      containers: [
        {
          name: 'app',
          image: setting('E2E_IMAGE'),
          command: ['node', '/app/app.mjs', ...args],
          volumeMounts: [{ name: 'app', mountPath: '/app' }],
          securityContext: RESTRICTED,
          ...container,
        },
      ],
      volumes: [{ name: 'app', configMap: { name: 'app' } }],
    },
  };
}

export function pod(name: string, { metadata, spec }: Template, namespace = 'apps'): object {
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { ...metadata, namespace, name },
    spec,
  };
}
