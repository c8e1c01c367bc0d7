import {
  acknowledgementsOf,
  describeConclusion,
  describeDays,
  describeSum,
  waitingIn,
  type Finding,
  type PeriodReport,
  type RangeAcknowledgement,
  type Span,
  type TopicReport,
} from '@kafka-gatekeeper/ledger/view';
import { printable } from '../text.ts';

export function reportText(report: PeriodReport): string {
  const state = report.final ? 'final' : 'not final';
  const lines = [
    `Report for ${describeDays(report)} (UTC), ${state}`,
    ...report.notes,
    ...report.topics.flatMap(topicLines),
    '',
    `Findings: ${report.findings.length}`,
    ...report.findings.flatMap(findingLines),
    ...report.acknowledgedRanges.flatMap(acknowledgedLines),
    '',
    describeConclusion(report),
    ...report.objections.map((objection) => `  ${objection}`),
  ];
  return lines.map(printable).join('\n');
}

function topicLines(topic: TopicReport): string[] {
  const { produced, quarantined, replayed, discarded } = topic;
  const fates =
    replayed === null
      ? 'an unknown number replayed'
      : `${replayed} replayed and ${discarded} discarded`;
  return [
    '',
    `${topic.topic} (owner ${topic.owner})`,
    `  ${produced} ${produced === 1 ? 'record' : 'records'} produced, ${quarantined} quarantined, of which ${fates}`,
    ...(waitingIn(topic) > 0 ? [`  Waiting to be replayed or discarded: ${waitingIn(topic)}`] : []),
    ...topic.groups.flatMap((group) => {
      const { skipped, lost, unverifiable } = group.records;
      return [
        `  Group ${group.group}: ${skipped} skipped, ${lost} lost, ${unverifiable} unverifiable`,
        `    ${describeSum(topic, group)}`,
      ];
    }),
  ];
}

export function describeOffsets(ranges: readonly Span[]): string {
  return ranges.map(({ begin, end }) => `[${begin}, ${end})`).join(' ');
}

function findingLines(finding: Finding): string[] {
  const { id, verdict, reason, topic, partition, group, state } = finding;
  const place = `${topic}-${partition} ${describeOffsets([finding])}`;
  const readers = group === null ? 'every group' : `group ${group}`;
  return [
    `  ${id} ${verdict} (${reason}) ${place}, ${readers}: ${state}`,
    `    Found at ${new Date(finding.foundAt).toISOString()}. ${finding.evidence}`,
    ...acknowledgementsOf(finding).map(signature),
  ];
}

function acknowledgedLines(each: RangeAcknowledgement): string[] {
  const place = `${each.topic}-${each.partition} ${describeOffsets(each.ranges)}`;
  return [`Unverifiable ${place}, group ${each.group}`, signature(each)];
}

function signature({ by, at, note }: NonNullable<Finding['acknowledgement']>): string {
  return `    Acknowledged by ${by} at ${new Date(at).toISOString()}${note && `: ${note}`}`;
}
