/** Says why not everything in a report is accounted for. */
import {
  describeGap,
  OUTCOME_TITLES,
  type GroupReport,
  type PeriodReport,
  type RecordOutcome,
  type TopicReport,
} from '@kafka-gatekeeper/ledger/view';
import { LOSSES } from './losses.ts';

const UNSETTLED: readonly RecordOutcome[] = ['pending', 'earlierMethod', 'noEvidence'];

export interface Objection {
  text: string;
  acknowledged?: boolean;
}

export function objectionsTo(
  report: Pick<PeriodReport, 'gaps' | 'topics' | 'findings'>,
): Objection[] {
  const gaps = report.gaps.map((gap) => ({ text: describeGap(gap) }));
  const objections = [...gaps, ...report.topics.flatMap(objectionsToTopic)];
  if (objections.length === 0 && report.topics.length === 0) {
    objections.push({ text: 'The history has no such topic and group in this period.' });
  }
  const open = report.findings.filter(({ state }) => state === 'open').length;
  if (open > 0) objections.push({ text: `Open findings: ${open}.` });
  return objections;
}

function objectionsToTopic(report: TopicReport): Objection[] {
  const { topic, produced, uncounted, replayed, groups } = report;
  const objections = groups.flatMap((group) => objectionsToGroup(topic, group));
  const add = (text: string): void => void objections.push({ text: `${topic}: ${text}` });
  if (produced > 0 && groups.length === 0) add('no group was audited.');
  if (uncounted > 0) {
    add(
      `the auditor has not counted ${uncounted} of its offsets. Each stands for one record, so "produced" may be too high.`,
    );
  }
  if (replayed === null) add('it is not known what was replayed.');
  return objections;
}

function objectionsToGroup(topic: string, report: GroupReport): Objection[] {
  const { group, required, records, unacknowledged } = report;
  const describe = (outcomes: readonly RecordOutcome[]): string =>
    outcomes
      .filter((name) => records[name] > 0)
      .map((name) => `${records[name]} ${OUTCOME_TITLES[name].toLowerCase()}`)
      .join(', ');
  const subject = `${topic}, group ${group}`;
  const objections: Objection[] = [];
  const losses = describe(LOSSES);
  if (losses) {
    const acknowledged = unacknowledged === 0;
    const state = acknowledged ? 'All' : 'Not all';
    objections.push({ text: `${subject}: ${losses}. ${state} acknowledged.`, acknowledged });
  }
  const unsettled = describe(required ? [...UNSETTLED, 'notAudited'] : UNSETTLED);
  if (unsettled) objections.push({ text: `${subject}: ${unsettled}.` });
  return objections;
}
