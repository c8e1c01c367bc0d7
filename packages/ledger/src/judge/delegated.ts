/** Verdicts for a driver that commits what its executors have fetched. */
import { before } from '../order.ts';
import { outagesBetween } from '../outages.ts';
import { matchesAny } from '../policy.ts';
import { below, intersect, union, type Ranges } from '../ranges.ts';
import type { Advance, Hold, Partition, Stream } from '../state.ts';
import { firstOf, judged, type Verdicts } from '../verdicts.ts';
import { byContent } from './content.ts';
import { missed } from './missed.ts';

export function delegatedStreams(
  { streams }: Partition,
  { commit }: Advance,
  fetchers: readonly string[],
): Stream[] {
  return streams.filter(
    ({ client, first }) => matchesAny(fetchers, client.id) && !before(commit, first),
  );
}

/** Executors seek for every task, so only what none of them was sent is missed. */
export function judgeDelegated(
  partition: Partition,
  advance: Advance,
  hold: Hold,
  whole: Ranges,
  fetchers: readonly string[],
): Verdicts {
  if (fetchers.length === 0) return judged(whole, 'unverifiable', 'other-fetchers');
  const inTime = delegatedStreams(partition, advance, fetchers);
  const outages = outagesBetween(partition, -2, advance.commit.at);
  const blind = union(outages.flatMap((outage) => below(outage.below ?? Infinity)));
  return firstOf([
    ...byContent(intersect(whole, union(inTime)), inTime, (stream) => [stream]),
    ...judged(intersect(whole, blind), 'unverifiable', 'blind-window'),
    ...missed(partition, advance, whole, hold.member === null ? 'reset' : 'seek'),
  ]);
}
