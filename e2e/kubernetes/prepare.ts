/** Downloads Kafka before the tests enter the test cluster's network, which has no route out. */
import { prepareClassArchive } from '../src/kafka/class-archive.ts';

await prepareClassArchive();
process.exit(0);
