export type { Standing } from '@kafka-gatekeeper/stored';
export { withRules } from '../replay/rules.ts';
export { viewOf } from '../replay/triage.ts';
export { describeDiscarded, describeList } from './describe.ts';
export { discardLetters } from './discard.ts';
export { exportLetters } from './export.ts';
export { listLetters } from './list.ts';
