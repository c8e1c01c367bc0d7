import { alignColumns, printable } from '@kafka-gatekeeper/jobs/text';
import {
  acknowledgementsOf,
  beforeStart,
  categoryOf,
  doubtsIn,
  type Finding,
  type JudgedRange,
  type PartitionView,
  type Span,
  type UnauditedGroup,
  type UnverifiableRanges,
} from '@kafka-gatekeeper/ledger/view';

export interface VerdictLine {
  topic: string;
  partition: number;
  /** Null on the line that lists the lost or corrupt ranges of a partition that no group reads. */
  group: string | null;
  ranges: JudgedRange[];
  /** The offsets before the one at which the group began to read. It need not read them. */
  beforeStart?: Span;
  stalled?: true;
  notAudited?: UnauditedGroup['reason'];
  /** Set, together with `topicId`, on the lines of a topic that has been deleted. */
  deleted?: true;
  topicId?: string;
}

export function verdictLines(
  partitions: readonly PartitionView[],
  unaudited: readonly UnauditedGroup[],
): VerdictLine[] {
  const unauditedByTopic = Map.groupBy(unaudited, ({ topic }) => topic);
  return partitions.flatMap((view) => {
    const { topic, topicId, partition, deleted, groups, faults } = view;
    const lines = groups.map((each) => {
      const line: VerdictLine = { topic, partition, group: each.group, ranges: each.ranges };
      const before = beforeStart(view, each);
      if (before) line.beforeStart = before;
      if (each.stalled) line.stalled = true;
      return line;
    });
    if (groups.length === 0 && faults.length > 0) {
      lines.push({ topic, partition, group: null, ranges: faults });
    }
    if (deleted) return lines.map((line) => ({ ...line, deleted, topicId }));
    for (const { group, reason } of unauditedByTopic.get(topic) ?? []) {
      lines.push({ topic, partition, group, ranges: [], notAudited: reason });
    }
    return lines;
  });
}

export function verdictTable(lines: readonly VerdictLine[]): string {
  const rows = [['TOPIC', 'PARTITION', 'GROUP', 'OFFSETS', 'VERDICT']];
  for (const line of lines) {
    const { topic, partition, group, ranges, deleted } = line;
    const names = [deleted ? `${topic} (deleted)` : topic, `${partition}`, printable(group ?? '-')];
    if (line.beforeStart)
      rows.push([...names, interval(line.beforeStart), "before the group's start"]);
    if (line.notAudited) rows.push([...names, '-', `not audited (${line.notAudited})`]);
    else if (ranges.length === 0) rows.push([...names, '-', 'no records yet']);
    for (const range of ranges) rows.push([...names, interval(range), describeRange(range, line)]);
  }
  return alignColumns(rows).join('\n');
}

function interval({ begin, end }: Span): string {
  return `[${begin}, ${end})`;
}

function describeRange(range: JudgedRange, { stalled }: VerdictLine): string {
  const { verdict, reason, withheld, acknowledged } = range;
  const unproved = categoryOf(range) === 'earlier-method';
  const cause = verdict === 'pending' && stalled ? 'stalled' : reason;
  const notes = [
    unproved ? `it said ${verdict}, which is no proof` : cause,
    withheld && `${withheld} withheld`,
    acknowledged && 'acknowledged',
  ].filter(Boolean);
  const word = unproved ? 'judged by the earlier method' : verdict;
  return notes.length > 0 ? `${word} (${notes.join(', ')})` : word;
}

/** For each reason why unacknowledged offsets are unverifiable, returns a line with the remedy. */
export function remedyNotes(partitions: readonly PartitionView[]): string[] {
  const groups = partitions.flatMap((view) => view.groups);
  return doubtsIn(groups.flatMap(({ ranges }) => ranges)).map(
    ({ reason = 'unverifiable', remedy }) => `${reason}: ${remedy}`,
  );
}

export function describeAcknowledged(acknowledged: readonly UnverifiableRanges[]): string {
  const lines = acknowledged.map(({ topic, partition, group, ranges }) => {
    const offsets = ranges.map(interval).join(' ');
    return printable(`acknowledged: ${topic}-${partition} ${offsets} for group ${group}`);
  });
  return lines.join('\n') || 'No unverifiable range is left to acknowledge.';
}

export function describeFinding(finding: Finding): string {
  const { id, verdict, topic, partition, group, begin, end } = finding;
  const whom = group === null ? 'every group' : `group ${group}`;
  const lines = [
    `${id}  ${verdict}: ${topic}-${partition} [${begin}, ${end}) for ${whom}`,
    `  ${finding.evidence}`,
    `  ${finding.state}; owner ${finding.owner}; found ${new Date(finding.foundAt).toISOString()}`,
    ...finding.witnesses.map(({ tier, client, host, facility }) => {
      return `  ${tier} ${client}, reported by ${host}${facility && ` in ${facility}`}`;
    }),
  ];
  for (const { by, note } of acknowledgementsOf(finding)) {
    lines.push(`  acknowledged by ${by}${note && `: ${note}`}`);
  }
  return lines.map(printable).join('\n');
}
