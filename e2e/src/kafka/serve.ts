/** `make kafka`: a throwaway cluster in the foreground. */
import { parseArgs } from 'node:util';
import { inForeground, wholeNumber } from '../foreground.ts';
import { startKafka } from './cluster.ts';
import { KAFKA_VERSION } from './release.ts';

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

await inForeground(serve);
