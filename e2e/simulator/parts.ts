/** A long run, cut into parts by seed. Each part's result is kept until the code changes. */
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, globSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parentPort, Worker } from 'node:worker_threads';
import { addTo, newTally, type Tally } from './oracle/tally.ts';
import { simulate } from './simulate.ts';

const ROOT = join(import.meta.dirname, '../..');
const SOURCES = [
  'e2e/simulator/**/*.ts',
  'packages/{audit,ledger,stored,wire}/src/**/*.ts',
  'proxy/src/audit/**/*.ts',
  'auditor/src/{log-reader,state}/*.ts',
];
const HISTORIES_IN_A_PART = 500;

export interface Run {
  firstSeed: number;
  histories: number;
  upgrade: boolean;
}

interface Part extends Run {
  file: string;
}

export async function runInParts(
  { firstSeed, histories, upgrade }: Run,
  jobs: number,
): Promise<Tally> {
  const directory = join(ROOT, '.work/simulate', fingerprint());
  mkdirSync(directory, { recursive: true });
  const parts: Part[] = [];
  for (let done = 0; done < histories; done += HISTORIES_IN_A_PART) {
    const size = Math.min(HISTORIES_IN_A_PART, histories - done);
    const file = join(directory, `${firstSeed + done}+${size}${upgrade ? '-upgrade' : ''}.json`);
    parts.push({ firstSeed: firstSeed + done, histories: size, upgrade, file });
  }

  const waiting = parts.filter(({ file }) => !existsSync(file));
  const workers = Math.min(jobs, waiting.length);
  await Promise.all(Array.from({ length: workers }, () => work(waiting)));
  const tally = newTally();
  for (const { file } of parts) addTo(tally, JSON.parse(readFileSync(file, 'utf8')) as Tally);
  return tally;
}

async function work(waiting: Part[]): Promise<void> {
  const worker = new Worker(import.meta.filename, {
    resourceLimits: { maxYoungGenerationSizeMb: 96 },
  });
  for (let part = waiting.shift(); part; part = waiting.shift()) {
    worker.postMessage(part);
    const [msEach] = (await once(worker, 'message')) as [number];
    const seeds = `${part.firstSeed} to ${part.firstSeed + part.histories - 1}`;
    console.error(`seeds ${seeds} took ${msEach.toFixed(1)} CPU-ms each`);
  }
  await worker.terminate();
}

function fingerprint(): string {
  const hash = createHash('sha256');
  for (const file of globSync(SOURCES, { cwd: ROOT }).sort()) {
    hash.update(readFileSync(join(ROOT, file)));
  }
  return hash.digest('hex').slice(0, 12);
}

async function runPart({ firstSeed, histories, upgrade, file }: Part): Promise<void> {
  const before = process.threadCpuUsage();
  const tally = await simulate(firstSeed, histories, { upgrade });
  const { user, system } = process.threadCpuUsage(before);
  writeFileSync(`${file}.new`, JSON.stringify(tally));
  renameSync(`${file}.new`, file);
  parentPort!.postMessage((user + system) / 1000 / histories);
}

parentPort?.on('message', (part: Part) => void runPart(part));
