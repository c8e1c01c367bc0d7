/** What happens to a partition each time that the log reader has finished a round. */
import { ageContents } from '../content.ts';
import { judgeGroup } from '../judge/group.ts';
import { append, NONE } from '../lists.ts';
import type { Now } from '../order.ts';
import { boundOutages } from '../outages.ts';
import { isIgnored } from '../policy.ts';
import { ageProduced } from '../produced.ts';
import { union } from '../ranges.ts';
import { ageLog } from '../record/log.ts';
import type { Partition } from '../state.ts';
import { finalise } from './finalise.ts';
import { resolve, updateFindings, type Publish } from './findings.ts';
import { fold } from './fold.ts';
import { forget } from './forget.ts';
import { traceOwners } from './owners.ts';
import { watchDeadline } from './stalls.ts';
import { explainSightings } from './transactions.ts';

export function settle(partition: Partition, now: Now, publish: Publish): void {
  // Nothing is decided while the partition has no leader, or its deletion is not final.
  const isGone = partition.state === 'deleted' && partition.at < now.horizon;
  if (partition.state !== 'online' && !isGone) return;
  ageLog(partition, now);
  boundOutages(partition, now);
  ageContents(partition, now);
  ageProduced(partition, now);
  endHolds(partition, now);
  traceOwners(partition, now);
  for (const group of partition.groups) {
    explainSightings(partition, group, now);
    for (const advance of group.advances) {
      if (advance.final) continue;
      if (advance.logs.length < 2)
        advance.logs = append(advance.logs, {
          begin: partition.start,
          end: partition.highWatermark,
        });
      if (advance.commit.at < now.horizon) finalise(partition, group, advance, now);
    }
  }

  updateFindings(partition, null, now, publish);
  for (const group of partition.groups) {
    const judgement = judgeGroup(partition, group, now.clock);
    // A list that was pushed to has room for 17, which a hundred thousand groups cannot afford.
    group.verdicts = judgement.verdicts.slice();
    group.suspects = judgement.suspects.length > 0 ? union(judgement.suspects) : NONE;
    updateFindings(partition, group, now, publish);
    fold(partition, group, judgement, now);
    watchDeadline(partition, group, now, publish);
  }
  for (const finding of partition.findings) {
    if (finding.group !== null && isIgnored(partition, finding.group))
      resolve(partition, finding, now, publish);
  }
  forget(partition, now);
}

/** A member that crashes sends no leave, but its group is empty in the end. */
function endHolds({ holds, groups }: Partition, now: Now): void {
  for (const hold of holds) {
    if (!hold.member || hold.ended !== null || hold.last.at >= now.horizon) continue;
    if (groups.find(({ name }) => name === hold.group)?.hasMembers) continue;
    hold.ended = { proxy: -1, tick: now.at, after: hold.last.after, at: now.at };
  }
}
