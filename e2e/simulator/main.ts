/** `make simulate`. Exits 1 if the oracle objects to any history, or a share is below its floor. */
import { availableParallelism } from 'node:os';
import { Command, InvalidArgumentError } from 'commander';
import { runInParts } from './parts.ts';
import { simulate } from './simulate.ts';
import { missed, summarise } from './summary.ts';

function positive(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('It must be a number from 1.');
  return Number(text);
}

const { histories, seed, jobs, upgrade, trace } = new Command('simulate')
  .option('--histories <count>', 'how many histories to run', positive, 10_000)
  .option('--seed <number>', 'the seed of the first one', positive, 1)
  .option('--jobs <count>', 'how many cores to use', positive, availableParallelism())
  .option('--upgrade', 'begin each with proxies that write version 1 reports', false)
  .option('--trace', 'run one history, and print its events, reports and verdicts')
  .parse()
  .opts<{ histories: number; seed: number; jobs: number; upgrade: boolean; trace?: true }>();

const tally = trace
  ? await simulate(seed, 1, { upgrade, print: console.log })
  : await runInParts({ firstSeed: seed, histories, upgrade }, jobs);
console.log(summarise(tally));
const fails = Object.keys(tally.errors).length > 0 || missed(tally, 'floor').length > 0;
process.exitCode = fails ? 1 : 0;
