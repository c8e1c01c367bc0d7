/** Views of the audit, written out by hand, for the tests of what is built on them. */
import type {
  GroupView,
  JudgedRange,
  PartitionView,
} from '../../packages/ledger/src/view/schemas.ts';

/** From text such as `0-10 complete, 10-20 skipped seek`. */
export function ranges(text: string): JudgedRange[] {
  return text
    .split(', ')
    .filter(Boolean)
    .map((part) => {
      const [begin, end, verdict, reason] = part.split(/(?<=\d)-| /);
      const range = { begin: Number(begin), end: Number(end), verdict, ...(reason && { reason }) };
      return range as JudgedRange;
    });
}

export function groupView(group: string, text: string, more: Partial<GroupView> = {}): GroupView {
  const judged = ranges(text);
  return {
    group,
    required: false,
    start: judged[0]?.begin ?? 0,
    committed: judged.findLast(({ verdict }) => verdict !== 'pending')?.end ?? null,
    stalled: false,
    redelivered: 0,
    withheld: 0,
    clients: [],
    served: [],
    ranges: judged,
    ...more,
  };
}

export function partitionView(
  groups: GroupView[],
  more: Partial<PartitionView> = {},
): PartitionView {
  const end = Math.max(0, ...groups.map((group) => group.ranges.at(-1)?.end ?? 0));
  return {
    topic: 'billing',
    topicId: 'first',
    partition: 0,
    deleted: false,
    policy: 'finops/billing',
    owner: 'finops',
    produced: [],
    log: { begin: 0, end },
    faults: [],
    blindBelow: 0,
    groups,
    ...more,
  };
}
