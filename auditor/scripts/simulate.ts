/** Usage: node auditor/scripts/simulate.ts [HISTORIES] [FIRST_SEED] */
import { compare, Tally } from './simulator/compare.ts';
import { World } from './simulator/world.ts';

export async function simulate(histories: number, firstSeed: number): Promise<Tally> {
  const tally = new Tally();
  for (let seed = firstSeed; seed < firstSeed + histories; seed++) {
    const world = await new World(seed).run();
    const known = tally.errors.length;
    compare(world, tally);
    const [first] = tally.errors.splice(known);
    if (first) tally.errors.push(`seed ${seed} (${[...world.faults].join(', ')}): ${first}`);
  }
  return tally;
}

if (import.meta.main) {
  const [histories = 10_000, firstSeed = 1] = process.argv.slice(2).map(Number);
  const tally = await simulate(histories, firstSeed);
  const share = (part: number, whole: number): string => `${((100 * part) / whole).toFixed(2)}%`;
  console.log(
    `${tally.histories} histories, ${tally.findings} findings, ${tally.errors.length} wrong`,
  );
  console.log(
    `${tally.losses} records lost to a group, ${tally.lossesFound} named in a finding; the rest:`,
  );
  for (const [why, count] of Object.entries(tally.lossesExcused)) console.log(`  ${count} ${why}`);
  console.log(
    `unverifiable: ${share(tally.unverifiable, tally.judged)} of ${tally.judged} offsets`,
  );
  console.log(`  where nothing failed: ${tally.unverifiableHealthy} of ${tally.judgedHealthy}`);
  for (const error of tally.errors) console.error(error);
  process.exitCode = tally.errors.length > 0 ? 1 : 0;
}
