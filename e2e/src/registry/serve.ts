/** `make registry`: a throwaway schema registry in the foreground. */
import { parseArgs } from 'node:util';
import { inForeground, wholeNumber } from '../foreground.ts';
import { APICURIO_VERSION, startRegistry } from './apicurio.ts';

await inForeground(async () => {
  const text = { type: 'string' } as const;
  const { values } = parseArgs({ options: { host: text, port: text } });
  const port = wholeNumber('PORT', values.port, 65_535);

  const { url, child } = await startRegistry({ host: values.host, port });
  console.error(`Apicurio Registry ${APICURIO_VERSION} is ready. Its URL, for --schema-registry:`);
  console.log(url);
  console.error('Ctrl-C stops it and deletes its schemas.');
  throw child.failure(`ended (${await child.exited})`);
});
