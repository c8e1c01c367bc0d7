/** Says why not everything in a report is accounted for. */
import {
  describeGap,
  OUTCOME_TITLES,
  type PeriodReport,
  type RecordOutcome,
  type TopicReport,
} from '@kafka-gatekeeper/ledger/view';

const UNACCOUNTED: readonly RecordOutcome[] = [
  'skipped',
  'lost',
  'corrupt',
  'unverifiable',
  'pending',
  'earlierMethod',
  'noEvidence',
];

export function objectionsTo(report: Pick<PeriodReport, 'gaps' | 'topics' | 'findings'>): string[] {
  const objections = [...report.gaps.map(describeGap), ...report.topics.flatMap(objectionsToTopic)];
  if (objections.length === 0 && report.topics.length === 0) {
    objections.push('The history has no such topic and group in this period.');
  }
  const open = report.findings.filter(({ state }) => state === 'open').length;
  if (open > 0) objections.push(`Open findings: ${open}.`);
  return objections;
}

function objectionsToTopic(report: TopicReport): string[] {
  const { topic, produced, uncounted, replayed, groups } = report;
  const objections = groups.flatMap(({ group, required, records }) => {
    const outcomes = required ? [...UNACCOUNTED, 'notAudited' as const] : UNACCOUNTED;
    const terms = outcomes
      .filter((name) => records[name] > 0)
      .map((name) => `${records[name]} ${OUTCOME_TITLES[name].toLowerCase()}`);
    return terms.length > 0 ? [`${topic}, group ${group}: ${terms.join(', ')}.`] : [];
  });
  if (produced > 0 && groups.length === 0) objections.push(`${topic}: no group was audited.`);
  if (uncounted > 0) {
    objections.push(
      `${topic}: the auditor has not read ${uncounted} of its offsets. Each is counted as one record, so "produced" may be too high.`,
    );
  }
  if (replayed === null) objections.push(`${topic}: it is not known what was replayed.`);
  return objections;
}
