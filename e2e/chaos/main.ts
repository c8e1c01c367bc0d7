/**
 * `make chaos`. Exits 1 if a record is lost, duplicated or otherwise mishandled, a violation count
 * is wrong, a client bypasses the gateway, or the audit is wrong or leaves too many offsets
 * unverifiable.
 */
import { randomInt } from 'node:crypto';
import { checkAudit, describeBreach } from '../src/index.ts';
import {
  countSkips,
  countVerdicts,
  MOST_UNVERIFIABLE_PERCENT,
  unverifiablePercent,
} from './audit.ts';
import { check } from './checker.ts';
import { isMiscounted, type Stretch } from './counts.ts';
import { runChaos } from './run.ts';

const [faults = 0, records = 0] = process.argv.slice(2, 4).map(Number);
const seed = process.argv[4] || `${randomInt(1e9)}`;
if (![faults, records].every((count) => Number.isInteger(count) && count > 0)) {
  console.error('FAULTS and RECORDS must be whole numbers above 0');
  process.exit(2);
}

console.log(`SEED=${seed} FAULTS=${faults} RECORDS=${records}`);
const { histories, acknowledged, stretches, directDials, truths, audit } = await runChaos({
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
const miscounted = stretches.filter(isMiscounted);
for (const problem of [...anomalies.slice(0, 20), ...miscounted])
  console.log(JSON.stringify(problem));
const breaches = truths.flatMap((truth) => checkAudit(truth, audit));
for (const breach of breaches.slice(0, 100)) console.log(describeBreach(breach));
console.log(
  `${faults} faults and ${acknowledged} acknowledged records in ${Math.round(process.uptime())} s`,
);
console.log(`Offsets by the audit's verdict: ${JSON.stringify(countVerdicts(truths, audit))}`);
const unverifiable = unverifiablePercent(truths, audit);
console.log(
  `${unverifiable.toFixed(2)}% unverifiable, which must be under ${MOST_UNVERIFIABLE_PERCENT}%`,
);
const skips = countSkips(truths, audit);
console.log(`${skips.named} of ${skips.real} injected skips named in full`);
for (const rough of [false, true]) {
  const own = stretches.filter((stretch) => stretch.rough === rough);
  const sum = (of: (stretch: Stretch) => number): number => own.reduce((n, it) => n + of(it), 0);
  console.log(
    `Under ${rough ? 'rough' : 'gentle'} faults: ${sum((it) => it.sent)} bad records sent, ` +
      `${sum((it) => it.counted)} counted, ` +
      `${sum((it) => Math.abs(it.counted - it.sent))} off over ${own.length} stretches`,
  );
}
const failures = {
  anomalies: anomalies.length,
  'wrong ranges in the audit': breaches.length,
  'stretches miscounted': miscounted.length,
  'direct dials': directDials,
};
for (const [what, count] of Object.entries(failures)) console.log(`${count} ${what}`);
const failed = Object.values(failures).some((count) => count > 0);
process.exit(failed || unverifiable >= MOST_UNVERIFIABLE_PERCENT ? 1 : 0);
