export { Unchecked, type RecordView, type SlowStep } from '@kafka-gatekeeper/serde';
export * from './enforcement.ts';
export { ITEM, joinPath, listsIndexedIn, splitPath, type Path } from './cel/path.ts';
export { ExemptCounts, OTHER_EXEMPT } from './counts/exempt-counts.ts';
export type { ExemptCount, ExemptName } from './counts/exempt-counts.ts';
export { failureKey, OTHER_LABEL, OwnerCounts } from './counts/owner-counts.ts';
export type { FailureCount, FailureName } from './counts/owner-counts.ts';
export { VerdictCounts } from './counts/verdict-counts.ts';
export type { CheckResult, RecordTotals } from './counts/verdict-counts.ts';
export { didYouMean } from './did-you-mean.ts';
export { changedMeanings } from './engine/changed-meaning.ts';
export { checkDeadLetter, checkRule } from './engine/compile-rule.ts';
export { compileSchema } from './engine/compile-schema.ts';
export { CLOSED_CHECK, MAX_PATH_STEPS } from './engine/declarations.ts';
export type { Decoding, Prepare } from './engine/decoders.ts';
export { recordView } from './engine/explain.ts';
export type {
  ExplainedVerdict,
  ExplainedViolation,
  Explainer,
  SampleRecord,
} from './engine/explain.ts';
export type { FieldReader, FieldValues } from './engine/field-reader.ts';
export { needsNewerEngine } from './engine/newer-syntax.ts';
export { createRecordFilter, type RecordFilter } from './engine/record-filter.ts';
export { compileValueExpression, pathInRule, pathsReadBy } from './engine/value-expression.ts';
export type { Results, ValueExpression } from './engine/value-expression.ts';
export { exemptionsOf } from './exemptions.ts';
export { describeConfigMapKey, HOW_TO_MOUNT, readConfigMapList } from './lists/config-maps.ts';
export { volumePathFault } from './lists/read-lists.ts';
export { ListError, listSources, listsOf, returnListError } from './lists/reference-lists.ts';
export type { Entries } from './lists/reference-lists.ts';
export { parseDocuments } from './load/documents.ts';
export { RULE_TEST_KIND } from './load/parse-file.ts';
export {
  decode as decodeText,
  listRuleFiles,
  STATES_RULES,
  throwUnreadable,
} from './load/read-files.ts';
export { parseWith } from './load/schema-problems.ts';
export { loadedResources, loadRules, parsePastedRules, parseRules } from './load/rule-set.ts';
export type { LoadOptions, RuleSet } from './load/rule-set.ts';
export { watchRules } from './load/watch.ts';
export type { WatchOptions } from './load/watch.ts';
export { likelyJsonForm } from './pasted-json/hint.ts';
export type { PastedJson } from './pasted-json/pasted-json.ts';
export { UnclearJson } from './pasted-json/to-readable.ts';
export { describeProblem, problemAt, RuleError } from './problem.ts';
export type { FileProblem, Problem } from './problem.ts';
export type { LatestSchemas } from './schema-fit/rule-schemas.ts';
export type * from './verdict.ts';
