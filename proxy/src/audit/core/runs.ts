/** The hashes that wait for a flush. */
import { nextCut, Run, type HashedBatch } from '@kafka-gatekeeper/audit';

/** A block has at most 2^32 offsets, and a report takes a bounded number of blocks for a run. */
const LONGEST_RUN = 2 ** 40;

/** Adds the offsets from `begin` to `end`. Without a batch they hold no record. */
export function hashInto(
  runs: Run[],
  begin: number,
  end: number,
  grid: number,
  batch?: HashedBatch,
): void {
  if (end - begin > LONGEST_RUN) return;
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
 * Joins `next` to the last of `runs` where it can. Runs stay apart at the grid only while memory is
 * plentiful: joined, they say as much, but a mismatch is placed less finely.
 */
export function joinLast(runs: Run[], next: Run, grid: number, hasSpare: boolean): boolean {
  const last = runs.at(-1);
  if (!last || !canGrow(last, next.begin, next.end)) return false;
  if (hasSpare && last.end % grid === 0) return false;
  last.append(next);
  return true;
}

export function reachesGrid(run: Run, grid: number): boolean {
  return run.end % grid === 0;
}

function canGrow(run: Run, begin: number, end: number): boolean {
  return run.end === begin && end - run.begin <= LONGEST_RUN;
}
