/** Verdicts that rest on the reports of a version 1 proxy. */
import { isAdminTool } from '../assignments.ts';
import { maybeSameClient } from '../clients.ts';
import { intersect, union, type Ranges } from '../ranges.ts';
import { isReceived, judged, type Verdicts } from '../verdicts.ts';
import { judgeContent } from './content.ts';
import type { CommitEvidence } from './evidence.ts';

export function markEarlierMethod(verdicts: Verdicts): Verdicts {
  return verdicts.map((range) =>
    isReceived(range) ? { ...range, reason: 'earlier-method' } : range,
  );
}

/**
 * The verdicts of the offsets that a version 1 proxy served to the committer's client id. They are
 * no proof, since such a proxy does not say on which connection it served them.
 */
export function judgeByVersion1(
  { partition, assignment, sameId }: CommitEvidence,
  ranges: Ranges,
): Verdicts {
  const readers = partition.v1Readers.filter(({ client }) =>
    maybeSameClient(assignment.client, client),
  );
  const served = intersect(ranges, union(readers.flatMap(({ received }) => received)));
  if (served.length === 0) return [];
  if (sameId.inOtherGroup() || isAdminTool(partition, assignment))
    return judged(served, 'unverifiable', 'ambiguous-client');
  return markEarlierMethod(judgeContent(served, readers, ({ received }) => received));
}
