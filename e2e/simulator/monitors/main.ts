/** Prints the false alarms and the faults caught in one simulated month for each seed. */
import { simulateMonth, type Planted } from './month.ts';
import { FAULTS } from './traffic.ts';

const SIZES = [0, 30, 300, Infinity];

const seeds = process.argv[2]!.split(',').map(Number);
const outcomes = seeds.map((seed) =>
  simulateMonth({ seed, owners: 60, perHour: [1, 1500], days: 30 }),
);
const total = (name: 'records' | 'series' | 'judged'): number =>
  outcomes.reduce((sum, outcome) => sum + outcome[name], 0);
const falseAlarms = outcomes.flatMap((outcome) => outcome.falseAlarms);
const bystanders = outcomes.flatMap((outcome) => outcome.bystanders);
const planted = outcomes.flatMap((outcome) => outcome.planted);

for (const { since, monitor, owner, expected, seen } of [...falseAlarms, ...bystanders])
  console.log(new Date(since).toISOString(), monitor, owner, `${expected?.text}: ${seen?.text}`);
console.log(`${total('records')} records, ${total('series')} series, ${total('judged')} judged`);
console.log(`${falseAlarms.length} false alarms, ${bystanders.length} alarms for a wrong owner`);

function caught(faults: Planted[]): string {
  return `${faults.filter(({ caughtBy }) => caughtBy.length > 0).length} of ${faults.length}`;
}

const table = FAULTS.map((fault) => {
  const own = planted.filter((each) => each.fault === fault);
  const steady = own.filter(({ habit }) => habit !== 'batcher');
  const bySize = SIZES.slice(0, -1).map((least, at) => [
    `from ${least} an hour`,
    caught(steady.filter(({ perHour }) => perHour >= least && perHour < SIZES[at + 1]!)),
  ]);
  const batchers = caught(own.filter(({ habit }) => habit === 'batcher'));
  return { fault, ...Object.fromEntries(bySize), 'random batches': batchers };
});
console.table(table);
if (falseAlarms.length > total('series') / 100 || bystanders.length > 0) process.exitCode = 1;
