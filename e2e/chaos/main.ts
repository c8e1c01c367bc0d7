/** `make chaos`. Exits 1 on any anomaly or false finding. */
import { randomInt } from 'node:crypto';
import { check } from './checker.ts';
import { runChaos } from './run.ts';

const [faults = 0, records = 0] = process.argv.slice(2, 4).map(Number);
const seed = process.argv[4] || `${randomInt(1e9)}`;
if (![faults, records].every((count) => Number.isInteger(count) && count > 0)) {
  console.error('FAULTS and RECORDS must be whole numbers above 0');
  process.exit(2);
}

console.log(`SEED=${seed} FAULTS=${faults} RECORDS=${records}`);
const { histories, acknowledged, findings, audited } = await runChaos({
  seed,
  faults,
  records,
  onProgress: console.log,
});

const anomalies = histories.flatMap((history) =>
  check(history).map((anomaly) => ({
    topic: history.action,
    partition: history.partition,
    ...anomaly,
  })),
);
for (const problem of [...anomalies.slice(0, 20), ...findings])
  console.log(JSON.stringify(problem));
console.log(
  `${faults} faults and ${acknowledged} acknowledged records in ${Math.round(process.uptime())} s`,
);
console.log(`Offsets by the audit's verdict: ${JSON.stringify(audited)}`);
console.log(`${anomalies.length} anomalies, ${findings.length} false audit findings`);
process.exit(anomalies.length + findings.length > 0 ? 1 : 0);
