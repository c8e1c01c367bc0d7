import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { pairUp } from '../src/round/matching.ts';

const SOURCES = [0, 1, 2, 3, 4];

/** Every way to give each start one of its options or none, with no source given twice. */
function allPairings(options: number[][]): (number | null)[][] {
  if (options.length === 0) return [[]];
  return allPairings(options.slice(0, -1)).flatMap((pairing) => {
    const free = options.at(-1)!.filter((source) => !pairing.includes(source));
    return [null, ...free].map((source) => [...pairing, source]);
  });
}

test('pairUp says what trying every largest pairing does', async () => {
  const optionsOfStarts = fc.array(fc.subarray(SOURCES, { maxLength: 3 }), { maxLength: 5 });
  const property = fc.property(optionsOfStarts, (options) => {
    const pairs = (pairing: (number | null)[]) => pairing.filter((it) => it !== null).length;
    const all = allPairings(options);
    const most = Math.max(...all.map(pairs));
    const largest = all.filter((pairing) => pairs(pairing) === most);
    const starts = [...options.keys()];
    const sourcesOf = (start: number) =>
      SOURCES.filter((source) => largest.some((it) => it[start] === source));

    expect(pairUp(starts, SOURCES, (start, source) => options[start]!.includes(source))).toEqual({
      sourcesOf: new Map(starts.map((start) => [start, sourcesOf(start)])),
      singleStarts: new Set(starts.filter((start) => largest.some((it) => it[start] === null))),
      singleSources: new Set(SOURCES.filter((each) => largest.some((it) => !it.includes(each)))),
    });
  });
  await fc.assert(property, { numRuns: 1000 });
});
