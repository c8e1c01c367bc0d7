/** The functions on ranges, against plain sets of offsets. */
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { covers, intersect, overlapping, size, subtract, union } from '../src/ranges.ts';
import type { Range, Ranges } from '../src/ranges.ts';
import { firstOf, type VerdictRange } from '../src/verdicts.ts';

const OFFSETS = [...Array(24).keys()];

const range = fc
  .tuple(fc.nat(17), fc.integer({ min: 1, max: 6 }))
  .map(([begin, length]) => ({ begin, end: begin + length }));

/** Sorted and disjoint. Neighbours may touch, and each range has a field of its own. */
const sorted = fc.array(fc.tuple(fc.nat(2), fc.nat(2)), { maxLength: 4 }).map((steps) => {
  let end = 0;
  return steps.map(([gap, extra], label) => {
    const begin = end + gap;
    end = begin + 1 + extra;
    return { begin, end, label };
  });
});

function holds({ begin, end }: Range, offset: number) {
  return begin <= offset && offset < end;
}

function offsetsOf(ranges: Ranges) {
  return OFFSETS.filter((offset) => ranges.some((it) => holds(it, offset)));
}

/** In the order given, so that it also shows whether the ranges are sorted and disjoint. */
function labelled(ranges: readonly (Range & { label: number })[]) {
  return ranges.flatMap((it) => offsetsOf([it]).map((offset) => ({ offset, label: it.label })));
}

test('a union holds the offsets of all its ranges, in as few ranges as can be', async () => {
  const property = fc.property(fc.array(range), (ranges) => {
    const joined = union(ranges);
    expect(joined.flatMap((it) => offsetsOf([it]))).toEqual(offsetsOf(ranges));
    expect(joined.filter(({ end }, at) => end === joined[at + 1]?.begin)).toEqual([]);
    expect(size(joined)).toBe(offsetsOf(ranges).length);
  });
  await fc.assert(property);
});

test('intersect and subtract split the offsets, and keep the fields of each range', async () => {
  const property = fc.property(sorted, sorted, (ranges, others) => {
    const isInOthers = ({ offset }: { offset: number }) => offsetsOf(others).includes(offset);
    const [inside, outside] = [intersect(ranges, others), subtract(ranges, others)];
    expect(labelled(inside)).toEqual(labelled(ranges).filter(isInOthers));
    expect(labelled(outside)).toEqual(labelled(ranges).filter((it) => !isInOthers(it)));
    expect([...inside, ...outside].filter(({ begin, end }) => begin >= end)).toEqual([]);
  });
  await fc.assert(property);
});

test('overlapping and covers agree with the offsets', async () => {
  const property = fc.property(sorted, range, (ranges, wanted) => {
    const offsets = offsetsOf([wanted]);
    const sharing = ranges.filter((it) => offsets.some((offset) => holds(it, offset)));
    expect(overlapping(ranges, wanted)).toEqual(sharing);
    expect(covers(ranges, wanted)).toBe(offsets.every((it) => offsetsOf(ranges).includes(it)));
  });
  await fc.assert(property);
});

test('each offset gets its verdict from the first range that holds it', async () => {
  const verdict = fc.constantFrom('complete', 'pending', 'skipped');
  const judged = fc.tuple(range, verdict).map(([it, word]) => ({ ...it, verdict: word }));
  const property = fc.property(fc.array(judged), (ranges) => {
    const byOffset = (list: VerdictRange[]) =>
      OFFSETS.map((offset) => list.find((it) => holds(it, offset))?.verdict);
    const first = firstOf(ranges);
    expect(byOffset(first)).toEqual(byOffset(ranges));
    expect(first.flatMap((it) => offsetsOf([it]))).toEqual(offsetsOf(ranges));
  });
  await fc.assert(property);
});
