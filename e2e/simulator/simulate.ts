import { Oracle } from './oracle/oracle.ts';
import { addTo, newTally, type Tally } from './oracle/tally.ts';
import { Auditor, type Mutant } from './product/auditor.ts';
import { RealTap } from './product/tap.ts';
import { Version1Tap } from './product/version-1-tap.ts';
import { World, type Product, type WorldOptions } from './world/world.ts';

export interface Options extends WorldOptions {
  mutant?: Mutant;
}

/** A seed gives the same history every time, with a trace or without. */
export async function simulate(
  firstSeed: number,
  histories: number,
  { mutant, ...options }: Options = {},
): Promise<Tally> {
  const tally = newTally();
  const product: Product = {
    newTap: (tap) => (tap.isOutdated ? new Version1Tap(tap) : new RealTap(tap)),
    newAuditor: (world, oracle) => new Auditor(world, oracle, mutant),
  };
  for (let seed = firstSeed; seed < firstSeed + histories; seed++) {
    const world = new World(seed, product, options);
    const oracle = new Oracle(world.truth, `seed ${seed}`);
    try {
      await world.run(oracle);
    } catch (error) {
      const { message, stack = '' } = error as Error;
      oracle.fail('failure', message, `at ${world.now} ms ${stack.split('\n')[1]?.trim()}`);
    }
    addTo(tally, oracle.tally);
  }
  return tally;
}
