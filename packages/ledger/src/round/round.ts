/** What happens to a partition each time that the log reader has finished a round. */
import { groupOf, hasMemberId } from '../assignments.ts';
import { boundGaps } from '../gaps.ts';
import { updateComparisons } from '../hash-comparison.ts';
import { updateLog } from '../intake/log.ts';
import { judgeGroup } from '../judge/group.ts';
import { NONE } from '../lists.ts';
import type { Now } from '../order.ts';
import { isIgnored } from '../policy.ts';
import { updateProduced } from '../produced.ts';
import { union } from '../ranges.ts';
import type { Partition } from '../state.ts';
import { updateTallies } from '../tallies.ts';
import { finaliseCommits } from './finalise.ts';
import { resolve, updateFindings, type PublishFinding } from './findings.ts';
import { forgetEvidence } from './forget.ts';
import { freezeVerdicts } from './freeze.ts';
import { traceOwners } from './owners.ts';
import { watchDeadline } from './stalls.ts';
import { explainInferredCommits } from './transactions.ts';

export function runRound(partition: Partition, now: Now, publish: PublishFinding): void {
  // Nothing is decided while the partition has no leader, or while its deletion is not final.
  const isGone = partition.state === 'deleted' && partition.stateAt < now.finalBefore;
  if (partition.state !== 'online' && !isGone) return;
  updateLog(partition, now);
  boundGaps(partition, now);
  updateComparisons(partition, now);
  updateProduced(partition, now);
  updateTallies(partition, now);
  endCrashedMembers(partition, now);
  traceOwners(partition, now);
  for (const group of partition.groups) {
    explainInferredCommits(partition, group, now);
    finaliseCommits(partition, group, now);
  }

  updateFindings(partition, null, now, publish);
  for (const group of partition.groups) {
    const judgement = judgeGroup(partition, group, now.clock);
    // The copy has no spare room, which saves memory: see lists.ts.
    group.verdicts = judgement.verdicts.slice();
    group.rangesToProbe = judgement.toProbe.length > 0 ? union(judgement.toProbe) : NONE;
    updateFindings(partition, group, now, publish);
    freezeVerdicts(partition, group, judgement, now);
    watchDeadline(partition, group, now, publish);
  }
  for (const finding of partition.findings) {
    if (finding.group !== null && isIgnored(partition, finding.group))
      resolve(partition, finding, now, publish);
  }
  forgetEvidence(partition, now);
}

/** A member that crashes sends no LeaveGroup. Its assignment ends when its group is seen empty. */
function endCrashedMembers(partition: Partition, now: Now): void {
  for (const assignment of partition.assignments) {
    const { ended, lastEvent } = assignment;
    if (!hasMemberId(assignment) || ended !== null || lastEvent.at >= now.finalBefore) continue;
    if (groupOf(partition, assignment)?.hasMembers) continue;
    assignment.ended = { proxy: -1, tick: now.at, after: lastEvent.after, at: now.at };
  }
}
