import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDirectory } from '../paths.ts';
import { startKafka } from './cluster.ts';
import { archiveClasses, classArchive } from './release.ts';
import { freshTopic } from './topics.ts';

/** Runs a broker once to learn which classes it loads, and archives them for all later JVMs. */
export async function prepareClassArchive(): Promise<void> {
  if (existsSync(await classArchive())) return;
  const classList = join(scratchDirectory('class-list'), 'classes.txt');
  const cluster = await startKafka({ jvmFlags: [`-XX:DumpLoadedClassList=${classList}`] });
  await freshTopic(cluster.bootstrap, 'warm-up');
  // The list is complete only after an orderly exit.
  await cluster.broker(1).stop();
  await archiveClasses(classList);
}
