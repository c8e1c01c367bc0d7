/** The verdicts of one advance. Like all in this directory, it reads the evidence and changes nothing. */
import { holdOf } from '../holds.ts';
import { outagesBetween } from '../outages.ts';
import { fetchersOf } from '../policy.ts';
import { between, intersect, subtract, type Ranges } from '../ranges.ts';
import type { Advance, Group, Partition } from '../state.ts';
import { firstOf, judged, type Reason, type Verdicts } from '../verdicts.ts';
import { candidatesFor } from './candidates.ts';
import { byContent } from './content.ts';
import { corruptForOthers, mayHaveSoundCopy } from './corruption.ts';
import { judgeDelegated } from './delegated.ts';
import { passedBy } from './passed.ts';
import { prove, type Case } from './proof.ts';
import { perhapsReadAgain, readAgainFrom } from './read-again.ts';
import { Rivals } from './rivals.ts';
import { judgeUnproved } from './unproved.ts';
import { byEarlierMethod } from './version-1.ts';

export function judgeAdvance(
  partition: Partition,
  group: Group,
  advance: Advance,
  clock: number,
): Verdicts {
  const passed = passedBy(partition, group, advance);
  const whole = between(passed.begin, passed.end);
  const hold = holdOf(partition, advance);
  if (!advance.final) return judged(whole, 'pending');
  if (!hold) return judged(whole, 'unverifiable', whyUnseen(partition, advance));
  const fetchers = fetchersOf(partition, group);
  if (fetchers) return judgeDelegated(partition, advance, hold, whole, fetchers);

  const rivals = new Rivals(partition, hold);
  const it = {
    partition,
    group,
    advance,
    hold,
    rivals,
    ...candidatesFor(partition, hold, advance),
  };
  const range = { begin: Math.min(passed.begin, readAgainFrom(it)), end: passed.end };
  if (range.begin >= range.end) return perhapsReadAgain(it, passed.end);
  const { proved, awaitsCommit } = prove(it, range);
  const rest = subtract(whole, proved);
  return firstOf([
    ...judgeProved(it, proved),
    ...perhapsReadAgain(it, passed.begin),
    ...(rest.length > 0 ? judgeUnproved(it, rest, awaitsCommit, clock) : []),
  ]);
}

/** The committer got these offsets. Their content decides the verdict. */
function judgeProved(it: Case, proved: Ranges): Verdicts {
  const content = byContent(
    proved,
    it.streams,
    (stream) => [stream],
    (stream) => mayHaveSoundCopy(it, stream),
  );
  return firstOf([
    ...content.filter(({ verdict }) => verdict === 'corrupt'),
    ...judged(intersect(proved, corruptForOthers(it)), 'unverifiable', 'ambiguous-client'),
    ...(it.hold.earlier ? byEarlierMethod(content) : content),
  ]);
}

export function whyUnseen(partition: Partition, { commit }: Advance): Reason {
  const outages = outagesBetween(partition, commit.after, commit.at);
  return outages.length > 0 ? 'blind-window' : 'bypass';
}
