/** `make kafka`: a throwaway cluster in the foreground. */
import { parseArgs } from 'node:util';
import { startKafka } from './cluster.ts';
import { KAFKA_VERSION } from './release.ts';

function wholeNumber(name: string, text: string | undefined, max: number): number {
  const value = Number(text);
  if (Number.isInteger(value) && value >= 1 && value <= max) return value;
  throw new Error(`${name} must be a whole number from 1 to ${max}, not "${text}"`);
}

async function serve(): Promise<never> {
  const text = { type: 'string' } as const;
  const { values } = parseArgs({ options: { brokers: text, host: text, port: text } });
  const brokers = wholeNumber('BROKERS', values.brokers, 16);
  const port = wholeNumber('PORT', values.port, 65_536 - brokers);

  const cluster = await startKafka({ brokers, host: values.host, port });
  console.log(`Kafka ${KAFKA_VERSION} is ready on ${cluster.bootstrap}`);
  console.log('Ctrl-C stops it and deletes its data.');

  // Someone may kill a broker to see what happens, so the rest carry on.
  await Promise.all(
    cluster.brokers.map(async ({ child }) => {
      const status = await child?.exited;
      console.error(child?.failure(`ended (${status})`).message);
    }),
  );
  throw new Error('No broker is left');
}

// The reaper kills the brokers and deletes their data.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(0));

await serve().catch((error: Error) => {
  console.error(error.message);
  process.exit(1);
});
