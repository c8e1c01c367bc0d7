/** Downloads Kafka and the registry first, because the test cluster's network has no route out. */
import { prepareClassArchive } from '../src/kafka/class-archive.ts';
import { installApicurio } from '../src/registry/apicurio.ts';

await prepareClassArchive();
await installApicurio();
process.exit(0);
