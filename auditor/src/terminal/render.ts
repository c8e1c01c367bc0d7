import type { Finding, JudgedRange, PartitionView } from '../view/schemas.ts';

export interface VerdictLine {
  topic: string;
  partition: number;
  /** Null for a fault in a partition that no group reads. */
  group: string | null;
  ranges: JudgedRange[];
  stalled?: true;
  /** With `topicId`, marks the history of a topic that has been deleted. */
  deleted?: true;
  topicId?: string;
}

export function verdictLines(partitions: readonly PartitionView[]): VerdictLine[] {
  return partitions.flatMap(({ topic, topicId, partition, deleted, groups, faults }) => {
    const gone = deleted && { deleted, topicId };
    if (groups.length === 0 && faults.length > 0) {
      return [{ topic, partition, group: null, ranges: faults, ...gone }];
    }
    return groups.map(({ group, ranges, stalled }): VerdictLine => {
      return { topic, partition, group, ranges, ...(stalled && { stalled }), ...gone };
    });
  });
}

export function verdictTable(lines: readonly VerdictLine[]): string {
  const rows = [['TOPIC', 'PARTITION', 'GROUP', 'OFFSETS', 'VERDICT']];
  for (const { topic, partition, group, ranges, stalled, deleted } of lines) {
    const names = [deleted ? `${topic} (deleted)` : topic, `${partition}`, printable(group ?? '-')];
    if (ranges.length === 0) rows.push([...names, '-', 'no records yet']);
    for (const { begin, end, verdict, reason } of ranges) {
      const note = verdict === 'pending' && stalled ? 'stalled' : reason;
      rows.push([...names, `[${begin}, ${end})`, note ? `${verdict} (${note})` : verdict]);
    }
  }
  const widths = rows[0]!.map((_, at) => rows.reduce((w, row) => Math.max(w, row[at]!.length), 0));
  const padded = rows.map((row) => row.map((cell, at) => cell.padEnd(widths[at]!)));
  return padded.map((row) => row.join('  ').trimEnd()).join('\n');
}

export function describeFinding(finding: Finding): string {
  const { id, verdict, topic, partition, group, begin, end, acknowledgement } = finding;
  const whom = group === null ? 'every group' : `group ${group}`;
  const lines = [
    `${id}  ${verdict}: ${topic}-${partition} [${begin}, ${end}) for ${whom}`,
    `  ${finding.evidence}`,
    `  ${finding.state}; owner ${finding.owner}; found ${new Date(finding.foundAt).toISOString()}`,
    ...finding.witnesses.map(({ tier, client, host, facility }) => {
      return `  ${tier} ${client}, reported by ${host}${facility && ` in ${facility}`}`;
    }),
  ];
  if (acknowledgement) {
    const { by, note } = acknowledgement;
    lines.push(`  acknowledged by ${by}${note && `: ${note}`}`);
  }
  return lines.map(printable).join('\n');
}

/** Clients choose their own names, which must not reach a terminal as control codes. */
function printable(text: string): string {
  return text.replace(
    /\p{Cc}/gu,
    (code) => `\\x${code.charCodeAt(0).toString(16).padStart(2, '0')}`,
  );
}
