/** Fetches Kafka while there is still a network. */
import { prepareClassArchive } from '../src/kafka/class-archive.ts';

await prepareClassArchive();
process.exit(0);
