export type { CoverageState, Reporter } from './coverage.ts';
export { newGroup, newPartition, newReceipt } from './create.ts';
export { judgeGroup } from './judge/group.ts';
export { Ledger, OUTCOMES, type LedgerHead, type Outcome } from './ledger.ts';
export { NONE } from './lists.ts';
export { LONG_AGO, type Stamp } from './order.ts';
export { isIgnored } from './policy.ts';
export { questionsOf, type Question } from './questions.ts';
export type { Range, Ranges } from './ranges.ts';
export type * from './state.ts';
export { REASONS, VERDICTS, type JudgedRange, type Reason, type Verdict } from './verdicts.ts';
export {
  findingsOf,
  isShown,
  viewOf,
  type GroupView,
  type PartitionView,
} from './partition-view.ts';
