/** The report as one table. The column `row` says what each row is. */
import {
  acknowledgementsOf,
  describeConclusion,
  RECORD_OUTCOMES,
  type Finding,
  type PeriodReport,
} from '@kafka-gatekeeper/ledger/view';
import { stringify } from 'csv-stringify/sync';
import { describeOffsets } from './text.ts';

const COLUMNS = [
  'row',
  'from',
  'to',
  'topic',
  'group',
  'owner',
  'produced',
  'copies',
  ...RECORD_OUTCOMES,
  'replayed',
  'discarded',
  'uncounted',
  'id',
  'partition',
  'offsets',
  'verdict',
  'reason',
  'state',
  'foundAt',
  'acknowledgedBy',
  'acknowledgedAt',
  'note',
  'text',
];

export function reportCsv(report: PeriodReport): string {
  const { from, to } = report;
  const rows = [
    {
      row: 'period',
      state: report.final ? 'final' : 'not final',
      verdict: report.accountedFor ? 'accounted for' : 'not accounted for',
      text: describeConclusion(report),
    },
    ...report.topics.flatMap(({ groups, ...topic }) => [
      { row: 'topic', ...topic },
      ...groups.map(({ group, records }) => ({ row: 'group', ...topic, group, ...records })),
    ]),
    ...report.findings.flatMap(findingRows),
    ...report.acknowledgedRanges.map((each) => ({
      row: 'acknowledgement',
      ...each,
      verdict: 'unverifiable',
      offsets: describeOffsets(each.ranges),
      ...signature(each),
    })),
    ...report.gaps.map((gap) => ({ row: 'gap', ...gap, reason: gap.cause })),
    ...report.objections.map((text) => ({ row: 'objection', text })),
    ...report.notes.map((text) => ({ row: 'note', text })),
  ];
  const dated = rows.map((row) => ({ from, to, ...row }));
  return stringify(dated, { columns: COLUMNS, header: true, escape_formulas: true });
}

/** The finding with its first acknowledgement, and a row for each later one. */
function findingRows(finding: Finding): object[] {
  const [first, ...later] = acknowledgementsOf(finding);
  const foundAt = new Date(finding.foundAt).toISOString();
  const about = { ...finding, offsets: describeOffsets([finding]), foundAt };
  return [
    { row: 'finding', ...about, text: finding.evidence, ...signature(first) },
    ...later.map((each) => ({ row: 'acknowledgement', ...about, ...signature(each) })),
  ];
}

function signature(acknowledgement: Finding['acknowledgement']): object {
  if (!acknowledgement) return {};
  const { by, at, note } = acknowledgement;
  return { acknowledgedBy: by, acknowledgedAt: new Date(at).toISOString(), note };
}
