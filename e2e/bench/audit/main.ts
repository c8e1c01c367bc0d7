import { measureDelay } from './delay.ts';
import { measureRecords } from './records.ts';
import { measureScale } from './scale.ts';

const PARTS = new Map<string, () => Promise<void> | void>([
  ['delay', measureDelay],
  ['scale', measureScale],
  ['records', measureRecords],
]);

for (const name of process.argv[2]?.split(',') ?? PARTS.keys()) {
  const measure = PARTS.get(name);
  if (!measure) throw new Error(`${name} is none of ${[...PARTS.keys()].join(', ')}`);
  await measure();
}
process.exit();
