/** Verdicts that rest on the reports of a version 1 proxy. */
import { sameClient } from '../clients.ts';
import { isTool } from '../holds.ts';
import { intersect, union, type Ranges } from '../ranges.ts';
import { isReceived, judged, type Verdicts } from '../verdicts.ts';
import { byContent } from './content.ts';
import type { Case } from './proof.ts';

export function byEarlierMethod(verdicts: Verdicts): Verdicts {
  return verdicts.map((it) => (isReceived(it) ? { ...it, reason: 'earlier-method' } : it));
}

/** A proxy of version 1 says what a client id was served, but not on which connection. */
export function byVersion1({ partition, hold, rivals }: Case, ranges: Ranges): Verdicts {
  const receipts = partition.receipts.filter(({ client }) => sameClient(hold.client, client));
  const served = intersect(ranges, union(receipts.flatMap(({ received }) => received)));
  if (served.length === 0) return [];
  const isShared = rivals.holds.some(({ group }) => group !== hold.group);
  if (isShared || isTool(partition, hold))
    return judged(served, 'unverifiable', 'ambiguous-client');
  return byEarlierMethod(byContent(served, receipts, ({ received }) => received));
}
