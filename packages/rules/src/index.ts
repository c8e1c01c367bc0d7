export type { RecordView, SlowStep } from '@kafka-gatekeeper/serde';
export * from './enforcement.ts';
export { checkDeadLetter, checkRule } from './engine/compile-rule.ts';
export { recordView } from './engine/explain.ts';
export type {
  ExplainedVerdict,
  ExplainedViolation,
  Explainer,
  SampleRecord,
} from './engine/explain.ts';
export { loadedResources, loadRules, parseRules } from './load/rule-set.ts';
export type { LoadOptions, RuleSet } from './load/rule-set.ts';
export { watchRules } from './load/watch.ts';
export type { WatchOptions } from './load/watch.ts';
export { RuleError } from './problem.ts';
export type { FileProblem, Problem } from './problem.ts';
export type * from './verdict.ts';
