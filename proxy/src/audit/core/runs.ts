/**
 * Collects record hashes into runs, each of which covers consecutive offsets. `grid` is the
 * policy's `reportEvery.offsets`, and a run normally ends at each multiple of it.
 */
import { nextCut, Run, type HashedBatch } from '@kafka-gatekeeper/audit';

/**
 * The most offsets in one run of hashes. A report describes a run in a limited number of blocks,
 * and a block has at most 2^32 offsets.
 */
const MAX_RUN_OFFSETS = 2 ** 40;

/** Hashes the offsets `[begin, end)` into `runs`. With no batch, the offsets count as empty. */
export function hashInto(
  runs: Run[],
  begin: number,
  end: number,
  grid: number,
  batch?: HashedBatch,
): void {
  if (end - begin > MAX_RUN_OFFSETS) return;
  for (let at = begin; at < end;) {
    const cut = nextCut(at, end, grid, batch);
    let run = runs.at(-1);
    if (!run || !canGrow(run, at, cut) || at % grid === 0) {
      run = new Run(at);
      runs.push(run);
    }
    run.extend(cut, batch);
    at = cut;
  }
}

/**
 * Joins `next` to the last of `runs` if they touch, and returns whether it did. Runs stay apart at
 * multiples of the grid only while memory is plentiful. A joined run proves as much, but locates a
 * mismatch less precisely.
 */
export function joinLast(runs: Run[], next: Run, grid: number, isUnderHalfFull: boolean): boolean {
  const last = runs.at(-1);
  if (!last || !canGrow(last, next.begin, next.end)) return false;
  if (isUnderHalfFull && last.end % grid === 0) return false;
  last.append(next);
  return true;
}

export function reachesGrid(run: Run, grid: number): boolean {
  return run.end % grid === 0;
}

function canGrow(run: Run, begin: number, end: number): boolean {
  return run.end === begin && end - run.begin <= MAX_RUN_OFFSETS;
}
