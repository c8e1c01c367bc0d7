/** Faulty ledgers. Each shows that the oracle can fail. */
import type { Finding, JudgedRange } from '@kafka-gatekeeper/ledger/view';
import type { Mutant } from './product/auditor.ts';

function mutant(
  changeRange: (range: JudgedRange) => JudgedRange,
  changeFinding: (finding: Finding) => Finding[],
): Mutant {
  return ({ partitions, findings }) => ({
    partitions: partitions.map((partition) => ({
      ...partition,
      groups: partition.groups.map((group) => ({
        ...group,
        ranges: group.ranges.map(changeRange),
      })),
    })),
    findings: findings.flatMap(changeFinding),
  });
}

function complete({ begin, end }: JudgedRange): JudgedRange {
  return { begin, end, verdict: 'complete' };
}

function shifted<Range extends { begin: number; end: number }>(range: Range): Range {
  return { ...range, begin: range.begin + 1, end: range.end + 1 };
}

/** This mutant leaves pending ranges alone, since calling them complete is too easy to catch. */
export const allComplete: Mutant = mutant(
  (range) => (range.verdict === 'pending' ? range : complete(range)),
  () => [],
);

export const allUnverifiable: Mutant = mutant(
  ({ begin, end }) => ({ begin, end, verdict: 'unverifiable', reason: 'blind-window' }),
  () => [],
);

export const offByOne: Mutant = mutant(shifted, (finding) => [shifted(finding)]);

export const ignoresResets: Mutant = mutant(
  (range) => (range.reason === 'reset' ? complete(range) : range),
  (finding) => (finding.reason === 'reset' ? [] : [finding]),
);
